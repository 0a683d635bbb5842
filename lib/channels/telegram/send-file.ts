import { type Attachment, nameOf } from '../../core/messages/message.ts';
import { isOpus, isPhoto } from '../../core/runs/attachments.ts';
import type { Sent } from '../index.ts';
import type { Bot } from './bot.ts';

/** The Bot API takes a photo of up to 10 MB, and any other file of up to 50 MB. */
const MAX_PHOTO_BYTES = 10_000_000;

/** Sends a picture so that it shows in the chat, an Opus recording as a voice note, and anything else as a document. */
export async function sendFile(bot: Bot, chat: string, file: Attachment, body: Buffer): Promise<Sent> {
  const { InputFile } = await import('grammy/web');
  // grammY writes the name into a header unquoted, where these characters would end it.
  const upload = () => new InputFile(body, nameOf(file).replace(/[";\r\n]/g, '_'));
  const outcomeOf = (request: Promise<{ message_id: number }>): Promise<Sent> =>
    request.then(({ message_id }) => ({ kind: 'sent', id: String(message_id) }), bot.outcomeOf);

  if (isPhoto(file) && body.length <= MAX_PHOTO_BYTES) {
    const sent = await outcomeOf(bot.api.sendPhoto(chat, upload()));
    // Telegram refuses a photo that is very large or very narrow, and takes the same file as a document.
    if (sent.kind !== 'refused') return sent;
  }
  if (isOpus(file)) {
    const sent = await outcomeOf(bot.api.sendVoice(chat, upload()));
    // A user may have switched voice notes off.
    if (sent.kind !== 'refused') return sent;
  }
  return outcomeOf(bot.api.sendDocument(chat, upload()));
}
