import { z } from 'zod';
import { fenced } from '../../text/text.ts';

/** Telegram counts offsets in UTF-16 units, as JavaScript does. */
export const Entity = z.object({ type: z.string(), offset: z.number(), length: z.number() });
type Entity = z.infer<typeof Entity>;

const QUOTES = ['blockquote', 'expandable_blockquote', 'pre'];

/** Telegram marks quoted text and code blocks beside a message. In Markdown, they are not taken for the owner's words. */
export function withQuotesMarked(text: string, entities: Entity[] = []): string {
  const quotes = entities
    .filter(({ type }) => QUOTES.includes(type))
    .sort((a, b) => a.offset - b.offset || b.length - a.length);
  const blocks: string[] = [];
  let done = 0;
  for (const { type, offset, length } of quotes) {
    if (offset < done) continue;
    const quoted = text.slice(offset, offset + length);
    blocks.push(
      text.slice(done, offset).trim(),
      type === 'pre' ? fenced(quoted) : quoted.replace(/^/gm, '> '),
    );
    done = offset + length;
  }
  return done === 0 ? text : [...blocks, text.slice(done).trim()].filter(Boolean).join('\n\n');
}
