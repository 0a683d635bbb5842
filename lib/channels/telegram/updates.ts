import { z } from 'zod';
import type { Offered } from '../../core/attachments/attach.ts';
import { Fault } from '../../platform/fault.ts';
import type { Platform } from '../../platform/platform.ts';
import { type Incoming, receive, receivePress } from '../index.ts';
import type { Bot } from './bot.ts';
import { NO_PREVIEW, telegram } from './channel.ts';
import { Entity, withQuotesMarked } from './quotes.ts';

const UNSUPPORTED = [
  'voice',
  'audio',
  'video',
  'video_note',
  'animation',
  'sticker',
  'location',
  'contact',
  'poll',
  'dice',
  'game',
  'story',
  'checklist',
  'paid_media',
  'rich_message',
];

const File = z.object({ file_id: z.string(), file_name: z.string().optional() });

/** In a private chat, the chat's id is the same as the user's id. */
const Message = z.looseObject({
  message_id: z.number(),
  chat: z.object({ id: z.number(), type: z.literal('private') }),
  from: z.object({ language_code: z.string().optional() }).optional(),
  text: z.string().optional(),
  caption: z.string().optional(),
  entities: z.array(Entity).optional(),
  caption_entities: z.array(Entity).optional(),
  photo: z.array(File).optional(),
  document: File.optional(),
  reply_to_message: z.object({ message_id: z.number() }).optional(),
});
type Message = z.infer<typeof Message>;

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

const Update = z.object({ message: Message.optional(), callback_query: Press.optional() });

/**
 * Handles one update, from the webhook or from polling, and drops any of a kind that we do not use. If this
 * throws, the update must be delivered again.
 */
export async function takeUpdate(platform: Platform, bot: Bot, update: unknown): Promise<void> {
  const { message, callback_query: press } = Update.safeParse(update).data ?? {};
  const incoming = message && incomingOf(bot, message);
  if (message && incoming) {
    const answer = await receive(platform, telegram.name, incoming);
    if (answer) await Promise.allSettled([bot.api.sendMessage(message.chat.id, answer, NO_PREVIEW)]);
  }

  if (press) await answerPress(platform, bot, press);
}

/** The buttons of the calls that are decided are taken away, and the others stay. */
async function answerPress(platform: Platform, bot: Bot, { id, from, data, message }: Press): Promise<void> {
  const pressed = await receivePress(platform, telegram.name, { address: String(from.id), press: data });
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

function incomingOf(bot: Bot, message: Message): Incoming | undefined {
  const address = String(message.chat.id);
  const text = withQuotesMarked(
    message.text ?? message.caption ?? '',
    message.entities ?? message.caption_entities,
  );
  const forwarded = ['forward_origin', 'via_bot'].some((field) => field in message);
  const start = /^\/start(?:\s+(\S+))?\s*$/.exec(text);
  const language = message.from?.language_code;
  if (start)
    return start[1] && !forwarded ? { kind: 'pairing', address, code: start[1], language } : undefined;

  const files = filesOf(bot, message);
  if (text.trim() === '' && files.length === 0) return undefined;
  const answers = message.reply_to_message && String(message.reply_to_message.message_id);
  return { kind: 'message', address, id: String(message.message_id), text, forwarded, files, answers };
}

/** Nothing is fetched until the sender is known to be the owner. */
function filesOf(bot: Bot, message: Message): Offered[] {
  const kind = UNSUPPORTED.find((field) => field in message);
  const refusal = new Fault('unsupported_media_type', 'Only photos and files are taken.');
  if (kind) return [{ name: kind, read: () => Promise.reject(refusal) }];

  // A photo comes in several sizes, the largest last.
  const file = message.document ?? message.photo?.at(-1);
  return file ? [{ name: file.file_name, read: () => bot.download(file.file_id) }] : [];
}
