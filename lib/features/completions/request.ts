import { z } from '@hono/zod-openapi';
import type { Offered } from '../../core/attachments/attach.ts';
import { NO_CAPTION } from '../../core/messages/message.ts';
import { MAX_MESSAGE_CHARS } from '../../core/runs/accept.ts';
import { ATTACHMENT_LIMITS } from '../../core/runs/attachments.ts';
import { Fault } from '../../platform/fault.ts';

const Part = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text: z.string() }),
  z.object({ type: z.literal('image_url'), image_url: z.object({ url: z.string() }) }),
  z.object({ type: z.literal('input_audio'), input_audio: z.object({ data: z.string() }) }),
  z.object({
    type: z.literal('file'),
    file: z.object({ file_data: z.string(), filename: z.string().optional() }),
  }),
]);
type Part = z.infer<typeof Part>;

const Content = z.union([z.string().transform((text): Part[] => [{ type: 'text', text }]), z.array(Part)]);

/** Any other field, such as `temperature` or `tools`, is ignored. */
export const CompletionRequest = z
  .looseObject({
    model: z.string().max(200).describe("An agent's id"),
    messages: z
      .array(z.looseObject({ role: z.string(), content: z.unknown().optional() }))
      .min(1)
      .describe("Only the last is read, and it must be the user's. The server has the conversation"),
    stream: z.boolean().nullish(),
    stream_options: z.looseObject({ include_usage: z.boolean().nullish() }).nullish(),
  })
  .openapi('CompletionRequest');

/** The text and the files of the request's last message. */
export function newMessageIn({ messages }: z.infer<typeof CompletionRequest>): {
  text: string;
  files: Offered[];
} {
  const last = messages.findLast(({ role }) => role !== 'system' && role !== 'developer');
  if (last?.role !== 'user')
    throw new Fault('invalid_request', 'messages: the last must have the role "user".');
  const parts = Content.safeParse(last.content).data;
  if (!parts)
    throw new Fault(
      'invalid_request',
      'messages: the content must be a string, or parts of the types text, image_url, input_audio and file.',
    );

  const text = parts.flatMap((part) => (part.type === 'text' ? part.text : [])).join('\n\n');
  const files = parts.flatMap(fileIn);
  if (text.trim() === '' && files.length === 0)
    throw new Fault('invalid_request', 'messages: the last must not be empty.');
  if (text.length > MAX_MESSAGE_CHARS || files.length > ATTACHMENT_LIMITS.files)
    throw new Fault(
      'too_large',
      `messages: one may have ${MAX_MESSAGE_CHARS} characters and ${ATTACHMENT_LIMITS.files} files.`,
    );
  return { text: text.trim() === '' ? NO_CAPTION : text, files };
}

function fileIn(part: Part): Offered[] {
  const offer = (data: string, more: Partial<Offered>): Offered[] => [
    {
      name: undefined,
      read: async () => Buffer.from(data.replace(/^data:[^,]{0,200},/, ''), 'base64'),
      ...more,
    },
  ];
  if (part.type === 'text') return [];
  if (part.type === 'file') return offer(part.file.file_data, { name: part.file.filename });
  if (part.type === 'input_audio') return offer(part.input_audio.data, { voice: true });
  if (part.image_url.url.startsWith('data:')) return offer(part.image_url.url, {});
  throw new Fault(
    'invalid_request',
    'messages: send a picture as a data: URL, or put its address in the text.',
  );
}
