import { z } from 'zod';
import { slice } from '../../text/text.ts';
import { Trust } from '../workspace/labels.ts';

/** A file that goes with a message. It is a file of the workspace, which the message only names. */
export const Attachment = z.object({
  /** Code chooses the path, so it is safe in any context. */
  path: z.string(),
  /** Whoever made the file chose its name, so that is outside text. Files from release 0.1.0 have none. */
  name: z.string().max(255).optional(),
  type: z.string(),
  size: z.number(),
  /** The number of pages that the model is shown with the message: 1 for a photo, and 0 for a file that it must read. */
  pages: z.number(),
  sha256: z.string(),
  /** The file is a voice note, and what is said in it is part of the message's text. */
  voice: z.literal(true).optional(),
});
export type Attachment = z.infer<typeof Attachment>;

const Part = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('text'), text: z.string() }),
  z.object({ kind: z.literal('file'), file: Attachment }),
]);
type Part = z.infer<typeof Part>;

/** Text that a message refers to. It is never the author's words, and has a label of its own. */
export const Quote = z.object({
  /** `reply`: what the message answers. `edit`: what it read before. `shared`: what was passed on with it. */
  kind: z.enum(['reply', 'edit', 'shared']),
  text: z.string(),
  trust: Trust,
});
export type Quote = z.infer<typeof Quote>;

/**
 * What one side says to the other. Runs, the journal, the history, the outbox, the inbox and channels all hold this.
 */
export const Message = z.object({
  id: z.string(),
  author: z.enum(['user', 'assistant']),
  parts: z.array(Part),
  /** The label of the text. A user's message is untrusted if they forwarded it. */
  trust: Trust,
  quote: Quote.optional(),
  /** Nobody sent the message, and it has no words. Code added it, to resume the session after an approval. */
  automatic: z.boolean().optional(),
});
export type Message = z.infer<typeof Message>;

/** Stands for the text of a message that has only files. */
export const NO_CAPTION = '(no text)';

export function toParts(text: string, files: Attachment[] = []): Part[] {
  return [{ kind: 'text', text }, ...files.map((file): Part => ({ kind: 'file', file }))];
}

export function wordsOf({ parts }: Pick<Message, 'parts'>): string {
  return parts.flatMap((part) => (part.kind === 'text' ? part.text : [])).join('\n\n');
}

export function filesOf({ parts }: Pick<Message, 'parts'>): Attachment[] {
  return parts.flatMap((part) => (part.kind === 'file' ? part.file : []));
}

export const voiceNotesOf = (message: Pick<Message, 'parts'>) =>
  filesOf(message).filter(({ voice }) => voice);

/** Returns the same message with other text. It keeps its files. */
export function withWords<T extends Message>(message: T, text: string): T {
  return { ...message, parts: toParts(text, filesOf(message)) };
}

export function nameOf({ name, path }: Attachment): string {
  return name || path.slice(path.lastIndexOf('/') + 1);
}

export function withNamesScrubbed(files: Attachment[], scrub: (text: string) => string): Attachment[] {
  return files.map((file) => (file.name ? { ...file, name: slice(scrub(file.name), 0, 255) } : file));
}

/** Returns the message with its text, its quote and the names of its files scrubbed. */
export function scrubbed<T extends Message>(
  message: T,
  scrub: (text: string) => string,
  scrubQuote = scrub,
): T {
  const { quote } = message;
  return {
    ...message,
    parts: toParts(scrub(wordsOf(message)), withNamesScrubbed(filesOf(message), scrub)),
    ...(quote && { quote: { ...quote, text: scrubQuote(quote.text) } }),
  };
}

/** Whether scrubbing would change the message's text, its quote or the name of one of its files. */
export function wouldChange(message: Message, scrub: (text: string) => string): boolean {
  const texts = [
    wordsOf(message),
    message.quote?.text ?? [],
    ...filesOf(message).map(({ name }) => name ?? []),
  ].flat();
  // A scrubber notes what it finds, so it must see every text.
  return texts.filter((text) => scrub(text) !== text).length > 0;
}

/** A message's parts as exports give them. */
const FlatParts = z.object({ text: z.string(), attachments: z.array(Attachment).optional() });

export function flatten(message: Pick<Message, 'parts'>): z.infer<typeof FlatParts> {
  const files = filesOf(message);
  return { text: wordsOf(message), attachments: files.length > 0 ? files : undefined };
}

/** Upgrades a record from format 1, which has a message's parts in the flat form, among its other fields. */
export function withParts(old: unknown): Record<string, unknown> & Pick<Message, 'parts'> {
  const { text, attachments, ...rest } = FlatParts.loose().parse(old);
  return { ...rest, parts: toParts(text, attachments) };
}
