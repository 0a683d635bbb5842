import { z } from 'zod';
import type { Platform } from '../../platform/platform.ts';
import { receive, receivePress } from '../index.ts';
import type { Bot } from './bot.ts';
import { NO_PREVIEW, telegram } from './channel.ts';
import { incomingOf, Message } from './incoming.ts';

const Keyboard = z.object({
  inline_keyboard: z.array(z.array(z.object({ text: z.string(), callback_data: z.string() }))),
});

const Press = z.object({
  id: z.string(),
  from: z.object({ id: z.number() }),
  data: z.string().max(64),
  message: z.object({ message_id: z.number(), reply_markup: Keyboard.optional() }).optional(),
});
type Press = z.infer<typeof Press>;

const Update = z.object({
  update_id: z.number(),
  message: Message.optional(),
  edited_message: Message.optional(),
  callback_query: Press.optional(),
});

/**
 * Handles one update, from the webhook or from polling, and drops any of a kind that we do not use. If this
 * throws, the update must be delivered again.
 */
export async function takeUpdate(platform: Platform, bot: Bot, update: unknown): Promise<void> {
  const {
    update_id: order = 0,
    edited_message: edit,
    message = edit,
    callback_query: press,
  } = Update.safeParse(update).data ?? {};
  const incoming = message && incomingOf(message, { order, edited: edit !== undefined });
  if (message && incoming) {
    const answer = await receive(platform, telegram.name, incoming);
    if (answer) await Promise.allSettled([bot.api.sendMessage(message.chat.id, answer, NO_PREVIEW)]);
  }

  if (press) await answerPress(platform, bot, press);
}

/** The buttons of the calls that are decided are taken away, and the others stay. */
async function answerPress(platform: Platform, bot: Bot, { id, from, data, message }: Press): Promise<void> {
  const pressed = await receivePress(platform, telegram.name, { address: String(from.id), id, press: data });
  const rows = (message?.reply_markup?.inline_keyboard ?? [])
    .map((row) => row.filter(({ callback_data }) => pressed?.isLive(callback_data)))
    .filter((row) => row.length > 0);
  await Promise.allSettled([
    bot.api.answerCallbackQuery(id, { text: pressed?.answer.slice(0, 200) }),
    pressed &&
      message &&
      bot.api.editMessageReplyMarkup(from.id, message.message_id, {
        reply_markup: { inline_keyboard: rows },
      }),
  ]);
}
