import { z } from '@hono/zod-openapi';
import { type Attachment, filesOf, Message, nameOf } from '../core/messages/message.ts';

const AttachmentView = z
  .object({
    name: z.string(),
    mediaType: z.string(),
    size: z.number(),
    path: z.string().openapi({ description: "Where its bytes are, among the agent's files" }),
    author: z.enum(Message.shape.author.options).openapi({ description: 'Who sent it' }),
    type: z.string().openapi({ description: 'The same as `mediaType`' }),
    pages: z.number().openapi({ description: 'How many pages or photos of it the model was shown' }),
    sha256: z.string(),
    voice: z.literal(true).optional().describe("A voice note. Its transcript is in the message's text"),
  })
  .openapi('Attachment');

export const AttachmentsView = z.array(AttachmentView).optional();

/** Lists a message's files, and then those of the agent's answer. The field is left out when there are none. */
export function viewAttachments(
  message: Message,
  answer: Attachment[] = [],
): z.infer<typeof AttachmentsView> {
  const view = (author: Message['author']) => (file: Attachment) => ({
    ...file,
    name: nameOf(file),
    mediaType: file.type,
    author,
  });
  const all = [...filesOf(message).map(view(message.author)), ...answer.map(view('assistant'))];
  return all.length > 0 ? all : undefined;
}
