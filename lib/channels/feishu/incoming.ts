import { z } from 'zod';
import { fenced } from '../../text/text.ts';
import { type Incoming, locationText, type RemoteFile } from '../index.ts';

const Element = z
  .object({
    tag: z.string(),
    text: z.string(),
    href: z.string(),
    user_name: z.string(),
    image_key: z.string(),
    file_key: z.string(),
  })
  .partial();

/** The fields of every type of message that we take. */
const Content = z
  .object({
    ...Element.omit({ tag: true }).shape,
    title: z.string(),
    content: z.array(z.array(Element)),
    file_name: z.string(),
    name: z.string(),
    latitude: z.string(),
    longitude: z.string(),
  })
  .partial();
type Content = z.infer<typeof Content>;

export const MessageEvent = z.object({
  sender: z.object({ sender_id: z.object({ open_id: z.string() }), sender_type: z.literal('user') }),
  message: z.object({
    message_id: z.string(),
    chat_type: z.literal('p2p'),
    create_time: z.coerce.number(),
    message_type: z.string(),
    content: z.string(),
    root_id: z.string().optional(),
    parent_id: z.string().optional(),
    thread_id: z.string().optional(),
  }),
});

export function incomingOf({ sender, message }: z.infer<typeof MessageEvent>): Incoming {
  const { message_id: id, message_type: type, root_id, parent_id, thread_id } = message;
  // A forwarded bundle has a sentence in the place of JSON.
  const content = type === 'merge_forward' ? {} : (Content.safeParse(JSON.parse(message.content)).data ?? {});
  const { text = '', files = [], shared } = read(id, type, content) ?? {};
  return {
    ...{ id, text, files, shared },
    address: sender.sender_id.open_id,
    order: message.create_time,
    thread: thread_id ? root_id || id : undefined,
    answers: parent_id ? { id: parent_id } : undefined,
    unsupported: text.trim() === '' && files.length === 0,
  };
}

function read(
  id: string,
  type: string,
  content: Content,
): Partial<Pick<Incoming, 'text' | 'files' | 'shared'>> | undefined {
  const filesIn = ({ image_key, file_key, file_name }: Content): RemoteFile[] => {
    // A video also has the key of its cover.
    if (file_key) return [{ id: `${id}/file/${file_key}`, name: file_name, voice: type === 'audio' }];
    return image_key ? [{ id: `${id}/image/${image_key}` }] : [];
  };
  switch (type) {
    case 'text':
      return { text: content.text };
    case 'post': {
      const paragraphs = content.content ?? [];
      const lines = [
        content.title || [],
        paragraphs.map((elements) => elements.map(toMarkdown).join('')),
      ].flat();
      return { text: lines.join('\n').trim(), files: paragraphs.flat().flatMap(filesIn) };
    }
    case 'image':
    case 'file':
    case 'audio':
    case 'media':
      return { files: filesIn(content) };
    case 'location':
      return { text: locationText(content.latitude ?? '', content.longitude ?? ''), shared: content.name };
    default:
      return undefined;
  }
}

function toMarkdown({ tag, text = '', href, user_name }: z.infer<typeof Element>): string {
  if (tag === 'code_block') return fenced(text);
  if (tag === 'at') return `@${user_name}`;
  return href && href !== text ? `[${text}](${href})` : text;
}
