import { z } from 'zod';
import { Trust } from '../workspace/labels.ts';

/** A photo or a PDF that has been checked. It is a file of the workspace, which a message only names. */
export const Attachment = z.object({
  path: z.string(),
  type: z.enum(['image/jpeg', 'image/png', 'application/pdf']),
  size: z.number(),
  /** The number of pages, which is 1 for a photo. */
  pages: z.number(),
  sha256: z.string(),
});
export type Attachment = z.infer<typeof Attachment>;

const Part = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('text'), text: z.string() }),
  z.object({ kind: z.literal('file'), file: Attachment }),
]);
type Part = z.infer<typeof Part>;

/**
 * What one side says to the other. Runs, the journal, the history, the outbox, the inbox and channels all hold this.
 */
export const Message = z.object({
  id: z.string(),
  author: z.enum(['user', 'assistant']),
  parts: z.array(Part),
  /** The label of the text. A user's message is untrusted if they forwarded it. */
  trust: Trust,
});
export type Message = z.infer<typeof Message>;

export function toParts(text: string, files: Attachment[] = []): Part[] {
  return [{ kind: 'text', text }, ...files.map((file): Part => ({ kind: 'file', file }))];
}

export function wordsOf({ parts }: Pick<Message, 'parts'>): string {
  return parts.flatMap((part) => (part.kind === 'text' ? part.text : [])).join('\n\n');
}

export function filesOf({ parts }: Pick<Message, 'parts'>): Attachment[] {
  return parts.flatMap((part) => (part.kind === 'file' ? part.file : []));
}

/** Returns the same message with other text. It keeps its files. */
export function withWords<T extends Message>(message: T, text: string): T {
  return { ...message, parts: toParts(text, filesOf(message)) };
}

/** A message's parts as the API and exports give them. */
export const FlatParts = z.object({ text: z.string(), attachments: z.array(Attachment).optional() });

export function flatten(message: Pick<Message, 'parts'>): z.infer<typeof FlatParts> {
  const files = filesOf(message);
  return { text: wordsOf(message), attachments: files.length > 0 ? files : undefined };
}

/** Upgrades a record from format 1, which has a message's parts in the flat form, among its other fields. */
export function withParts(old: unknown): Record<string, unknown> & Pick<Message, 'parts'> {
  const { text, attachments, ...rest } = FlatParts.loose().parse(old);
  return { ...rest, parts: toParts(text, attachments) };
}
