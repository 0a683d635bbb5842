import { filesOf, wordsOf } from '../../core/messages/message.ts';
import { Fault } from '../../platform/fault.ts';
import type { Button, Channel, Sent } from '../index.ts';
import { openBot } from './bot.ts';
import { fromMarkdown, type Styled, split, unlinked } from './format.ts';
import { sendFile } from './send-file.ts';

/** Fetching a link for its preview would send out whatever the link holds. */
export const NO_PREVIEW = { link_preview_options: { is_disabled: true } };

const keyboardOf = (rows: Button[][]) => ({
  inline_keyboard: rows.map((row) => row.map(({ label, press }) => ({ text: label, callback_data: press }))),
});

export const telegram: Channel = {
  name: 'telegram',

  async open(secrets, settings) {
    const bot = await openBot(secrets, settings);
    if (!bot) return undefined;
    const { lexer } = await import('marked');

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
      async pairingUrl(code) {
        const { username } = await bot.api.getMe().catch((error: unknown) => {
          const outcome = bot.outcomeOf(error);
          if (outcome.kind === 'refused')
            throw new Fault('connector_failed', `Telegram refuses the bot's token. ${outcome.problem}`);
          throw new Fault('unavailable', 'Telegram did not answer.');
        });
        return `https://t.me/${username}?start=${code}`;
      },

      partsOf(address, message) {
        const parts = split(
          message.verbatim ? unlinked(wordsOf(message)) : fromMarkdown(wordsOf(message), lexer),
        );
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
