import type { MessageEntity } from 'grammy/types';
import type { MarkedToken, Token } from 'marked';

/** Telegram's limit on a message, in UTF-16 units. Entity offsets use the same units. */
const MAX_CHARS = 4096;

/** Telegram ignores a message's entities beyond this number. */
const MAX_ENTITIES = 100;

/** Telegram refuses a message whose entities are too long. It names no limit, so this is a cautious one. */
const MAX_LINK_BYTES = 6000;

/** The lexer reads a line again for each quote or list that it opens. */
const DEEPLY_NESTED = /^(?:[ \t]*(?:>|(?:[-*+]|\d{1,9}[.)])[ \t])){32}/m;

/** Text with its styles beside it. No parse mode is used, so no character needs escaping and none can be misread. */
export interface Styled {
  text: string;
  entities: MessageEntity[];
}

type Style =
  | { type: 'bold' | 'italic' | 'strikethrough' | 'code' | 'pre' | 'blockquote' }
  | { type: 'text_link'; url: string };

const plain = (text: string): Styled => ({ text, entities: [] });

function styled(style: Style, { text, entities }: Styled): Styled {
  return { text, entities: [{ ...style, offset: 0, length: text.length }, ...entities] };
}

export const verbatim = (text: string) => styled({ type: 'pre' }, plain(text));

/** Telegram makes a link of a word that looks like an address, a name or a command, unless the word is set as code. */
export function unlinked(text: string): Styled {
  const linkable = [...text.matchAll(/\S+/g)].filter(([word]) => /[/@]|\.[\p{L}\p{N}]/u.test(word));
  return {
    text,
    entities: linkable.map((found) => ({ type: 'code', offset: found.index, length: found[0].length })),
  };
}

/** Text that nests too deeply, or of which nothing would be shown, is left as it is. */
export function fromMarkdown(text: string, lexer: (text: string) => Token[]): Styled {
  try {
    const shown = DEEPLY_NESTED.test(text) ? undefined : fromTokens(lexer(text));
    return shown?.text.trim() ? shown : plain(text);
  } catch (error) {
    if (error instanceof RangeError) return plain(text);
    throw error;
  }
}

function fromTokens(tokens: Token[]): Styled {
  return joined(tokens.filter(({ type }) => type !== 'space').map(render), '\n\n');
}

function joined(parts: Styled[], separator = ''): Styled {
  const all = plain('');
  for (const { text, entities } of parts) {
    if (all.text !== '') all.text += separator;
    all.entities.push(...entities.map((entity) => ({ ...entity, offset: entity.offset + all.text.length })));
    all.text += text;
  }
  return all;
}

function render(given: Token): Styled {
  // With no extension, marked makes only tokens of its own.
  const token = given as MarkedToken;
  const inner = () =>
    'tokens' in token && token.tokens
      ? joined(token.tokens.map(render))
      : plain('text' in token ? token.text : '');
  switch (token.type) {
    case 'heading':
    case 'strong':
      return styled({ type: 'bold' }, inner());
    case 'em':
      return styled({ type: 'italic' }, inner());
    case 'del':
      return styled({ type: 'strikethrough' }, inner());
    case 'codespan':
      return styled({ type: 'code' }, inner());
    case 'code':
      return verbatim(token.text);
    case 'table':
      return verbatim(token.raw.trim());
    case 'blockquote':
      return styled({ type: 'blockquote' }, fromTokens(token.tokens));
    case 'link':
      // Telegram refuses a whole message for a link that it finds wrong.
      return /^https?:\/\/[\w-]+(\.[\w-]+)+(\/|$)/i.test(token.href)
        ? styled({ type: 'text_link', url: token.href }, inner())
        : plain(token.raw);
    case 'list': {
      const marker = (index: number) => plain(token.ordered ? `${Number(token.start) + index}. ` : '• ');
      const blocks = (tokens: Token[]) =>
        joined(tokens.filter(({ type }) => type !== 'space').map(render), '\n');
      return joined(
        token.items.map(({ tokens }, index) => joined([marker(index), blocks(tokens)])),
        '\n',
      );
    }
    case 'text':
      // A tainted reply has its tags escaped.
      return token.tokens ? inner() : plain(token.text.replaceAll('&lt;', '<'));
    case 'paragraph':
    case 'escape':
      return inner();
    case 'br':
      return plain('\n');
    default:
      return plain(token.raw.trim());
  }
}

/**
 * Splits a text into messages. It cuts at a line's end or a space where it can, or before the first entity
 * that does not fit, and never inside a character.
 */
export function split({ text, entities }: Styled): Styled[] {
  const parts: Styled[] = [];
  for (let start = 0, end = 0; start < text.length; start = end) {
    end = Math.min(start + cutIn(text.slice(start, start + MAX_CHARS + 1)), firstInExcess(entities, start));
    const inside = entities.flatMap((entity) => {
      const [from, to] = [Math.max(entity.offset, start), Math.min(entity.offset + entity.length, end)];
      return from < to ? { ...entity, offset: from - start, length: to - from } : [];
    });
    parts.push({ text: text.slice(start, end).toWellFormed(), entities: inside.slice(0, MAX_ENTITIES) });
  }
  return parts.filter((part) => part.text.trim() !== '');
}

/** The offset of the first entity that does not fit in a message beginning at `start`. `entities` must be sorted. */
function firstInExcess(entities: MessageEntity[], start: number): number {
  let [count, linkBytes] = [0, 0];
  for (const entity of entities) {
    if (entity.length === 0 || entity.offset + entity.length <= start) continue;
    count++;
    if (entity.type === 'text_link') linkBytes += Buffer.byteLength(entity.url);
    if (entity.offset > start && (count > MAX_ENTITIES || linkBytes > MAX_LINK_BYTES)) return entity.offset;
  }
  return Number.POSITIVE_INFINITY;
}

function cutIn(text: string): number {
  if (text.length <= MAX_CHARS) return text.length;
  const cuts = ['\n', ' '].map((mark) => text.lastIndexOf(mark, MAX_CHARS - 1) + 1);
  const splitsPair = (text.codePointAt(MAX_CHARS - 1) ?? 0) > 0xffff;
  return cuts.find((cut) => cut > MAX_CHARS / 2) ?? MAX_CHARS - Number(splitsPair);
}
