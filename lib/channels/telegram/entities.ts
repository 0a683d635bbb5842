import { z } from 'zod';
import { fenced } from '../../text/text.ts';

/** Telegram counts offsets in UTF-16 units, as JavaScript does. */
export const Entity = z.object({
  type: z.string(),
  offset: z.number(),
  length: z.number(),
  url: z.string().optional(),
});
type Entity = z.infer<typeof Entity>;

const QUOTES = ['blockquote', 'expandable_blockquote', 'pre'];

/**
 * Telegram marks links, quoted text and code blocks beside a message. In Markdown, a link has its address, and a quote
 * is not taken for the owner's words.
 */
export function toMarkdown(text: string, entities: Entity[] = []): string {
  const sorted = entities.toSorted((a, b) => a.offset - b.offset || b.length - a.length);
  const between = (from: number, to: number) => withLinks(text, sorted, from, to);
  const blocks: string[] = [];
  let done = 0;
  for (const { type, offset, length } of sorted.filter(({ type }) => QUOTES.includes(type))) {
    if (offset < done) continue;
    const quoted = between(offset, offset + length);
    blocks.push(between(done, offset).trim(), type === 'pre' ? fenced(quoted) : quoted.replace(/^/gm, '> '));
    done = offset + length;
  }
  const rest = between(done, text.length);
  return done === 0 ? rest : [...blocks, rest.trim()].filter(Boolean).join('\n\n');
}

function withLinks(text: string, sorted: Entity[], from: number, to: number): string {
  let [written, done] = ['', from];
  for (const { offset, length, url } of sorted) {
    if (!url || offset < done || offset >= to) continue;
    const end = Math.min(to, offset + length);
    written += `${text.slice(done, offset)}[${text.slice(offset, end)}](${url})`;
    done = end;
  }
  return written + text.slice(done, to);
}
