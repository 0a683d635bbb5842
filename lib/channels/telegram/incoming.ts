import { z } from 'zod';
import { type Incoming, locationText, type RemoteFile } from '../index.ts';
import { Entity, toMarkdown } from './entities.ts';

const UNSUPPORTED = [
  'animation',
  'sticker',
  'contact',
  'poll',
  'dice',
  'game',
  'story',
  'checklist',
  'paid_media',
  'rich_message',
];

/** Telegram's apps cut a long text at a break in the second half of the 4,096 characters that a message holds. */
const LEAST_CUT_CHARS = 2048;

const File = z.object({ file_id: z.string(), file_name: z.string().optional() });

const Text = z.object({
  text: z.string().optional(),
  caption: z.string().optional(),
  entities: z.array(Entity).optional(),
  caption_entities: z.array(Entity).optional(),
});

/** In a private chat, the chat's id is the same as the user's id. */
export const Message = z.looseObject({
  ...Text.shape,
  message_id: z.number(),
  date: z.number().optional(),
  chat: z.object({ id: z.number(), type: z.literal('private') }),
  from: z.object({ language_code: z.string().optional() }).optional(),
  media_group_id: z.string().optional(),
  photo: z.array(File).optional(),
  document: File.optional(),
  audio: File.optional(),
  video: File.optional(),
  voice: File.optional(),
  video_note: File.optional(),
  location: z.object({ latitude: z.number(), longitude: z.number() }).optional(),
  venue: z.object({ title: z.string(), address: z.string() }).optional(),
  reply_to_message: Text.extend({ message_id: z.number() }).optional(),
  quote: Text.optional(),
});
type Message = z.infer<typeof Message>;

const textOf = ({ text, caption, entities, caption_entities }: z.infer<typeof Text>) =>
  toMarkdown(text ?? caption ?? '', entities ?? caption_entities);

/** Returns undefined for a message that says nothing, such as a pin or a live location's next position. */
export function incomingOf(
  message: Message,
  { order, edited }: { order: number; edited: boolean },
): Incoming | undefined {
  const { location, venue, reply_to_message: replied, quote = replied } = message;
  const text = location && !edited ? locationText(location.latitude, location.longitude) : textOf(message);
  const [files, unsupported] = [filesOf(message), UNSUPPORTED.some((field) => field in message)];
  if (text.trim() === '' && (edited || (files.length === 0 && !unsupported))) return undefined;

  return {
    ...{ order, edited, text, files, unsupported },
    address: String(message.chat.id),
    id: String(message.message_id),
    forwarded: ['forward_origin', 'via_bot'].some((field) => field in message),
    answers: quote && { id: replied && String(replied.message_id), text: textOf(quote) || undefined },
    shared: venue && `${venue.title}\n${venue.address}`,
    sentAt: message.date ? message.date * 1000 : undefined,
    album: message.media_group_id,
    isCut: (message.text?.length ?? 0) >= LEAST_CUT_CHARS,
    language: message.from?.language_code,
  };
}

function filesOf({ voice, video_note, document, audio, video, photo }: Message): RemoteFile[] {
  const spoken = voice ?? video_note;
  // A photo comes in several sizes, the largest last.
  const file = spoken ?? document ?? audio ?? video ?? photo?.at(-1);
  return file ? [{ id: file.file_id, name: file.file_name, voice: spoken !== undefined }] : [];
}
