import { filesOf } from '../../core/messages/message.ts';
import { SECOND } from '../../platform/clock.ts';
import {
  type Button,
  type Channel,
  type Limits,
  readFault,
  type Sent,
  type Styled,
  split,
  styler,
} from '../index.ts';
import { openBot } from './bot.ts';
import { sendFile } from './send-file.ts';

/**
 * Telegram ignores a message's entities beyond a hundred. It refuses one whose links are too long, and names no limit,
 * so that is a cautious one.
 */
export const LIMITS: Limits = { chars: 4096, entities: 100, linkBytes: 6000 };

/** Telegram shows the sign for five seconds, or until the bot sends something. */
const TYPING_MS = 4 * SECOND;

/** Fetching a link for its preview would send out whatever the link holds. */
export const NO_PREVIEW = { link_preview_options: { is_disabled: true } };

const keyboardOf = (rows: Button[][]) => ({
  inline_keyboard: rows.map((row) => row.map(({ label, press }) => ({ text: label, callback_data: press }))),
});

export const telegram: Channel = {
  name: 'telegram',
  titles: { en: 'Telegram' },

  async showTyping(secrets, settings, address) {
    await (await openBot(secrets, settings))?.api.sendChatAction(address, 'typing');
    return TYPING_MS;
  },

  async open(secrets, settings) {
    const bot = await openBot(secrets, settings);
    if (!bot) return undefined;
    const style = await styler();

    const send = (chat: string, { text, entities }: Styled, buttons?: Button[][]): Promise<Sent> =>
      bot.api
        .sendMessage(chat, text, {
          ...NO_PREVIEW,
          entities,
          reply_markup: buttons?.length ? keyboardOf(buttons) : undefined,
        })
        .then(({ message_id }) => ({ kind: 'sent', id: String(message_id) }), bot.outcomeOf);

    // Telegram refuses a whole message for one bad link. A refused message was not sent, so it is safe to retry.
    const sendOrDropLinks = async (chat: string, part: Styled, buttons?: Button[][]): Promise<Sent> => {
      const sent = await send(chat, part, buttons);
      const entities = part.entities.filter(({ type }) => type !== 'text_link');
      return sent.kind === 'refused' && entities.length < part.entities.length
        ? send(chat, { text: part.text, entities }, buttons)
        : sent;
    };

    return {
      async invitation(code) {
        const { username } = await bot.api
          .getMe()
          .catch((error: unknown) => Promise.reject(readFault(bot.outcomeOf(error), 'connector_failed')));
        return { url: `https://t.me/${username}?start=${code}`, text: `/start ${code}` };
      },

      download: ({ id }) => bot.download(id),

      partsOf({ address }, message) {
        const parts = split(style(message), LIMITS);
        return [
          ...parts.map((part) => ({
            send: () => sendOrDropLinks(address, part, part === parts.at(-1) ? message.buttons : undefined),
          })),
          ...filesOf(message).map((file) => ({
            file,
            sendFile: (body: Buffer) => sendFile(bot, address, file, body),
          })),
        ];
      },
    };
  },
};
