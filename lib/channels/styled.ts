import type { MarkedToken, Token } from 'marked';
import { wordsOf } from '../core/messages/message.ts';
import type { Outgoing } from './channel.ts';

/** The lexer reads a line again for each quote or list that it opens. */
const DEEPLY_NESTED = /^(?:[ \t]*(?:>|(?:[-*+]|\d{1,9}[.)])[ \t])){32}/m;

/** Text with its styles beside it. No service is given markup to parse, so no character needs escaping and none can be misread. */
export interface Styled {
  text: string;
  entities: Entity[];
}

/** A style, and the UTF-16 units that it covers. */
export type Entity = Style & { offset: number; length: number };

type Style =
  | { type: 'bold' | 'italic' | 'strikethrough' | 'code' | 'pre' | 'blockquote' }
  | { type: 'text_link'; url: string };

const plain = (text: string): Styled => ({ text, entities: [] });

function styled(style: Style, { text, entities }: Styled): Styled {
  return { text, entities: [{ ...style, offset: 0, length: text.length }, ...entities] };
}

export const verbatim = (text: string) => styled({ type: 'pre' }, plain(text));

/** A chat app makes a link of a word that looks like an address, a name or a command, unless the word is set as code. */
function unlinked(text: string): Styled {
  const linkable = [...text.matchAll(/\S+/g)].filter(([word]) => /[/@]|\.[\p{L}\p{N}]/u.test(word));
  return {
    text,
    entities: linkable.map((found) => ({ type: 'code', offset: found.index, length: found[0].length })),
  };
}

/** Loads the Markdown parser, and returns a function that gives a message's text as it is to be shown. */
export async function styler(): Promise<(message: Outgoing) => Styled> {
  const [{ Marked }, { DIALECT }] = await Promise.all([import('marked'), import('../text/markdown.ts')]);
  const marked = new Marked(...DIALECT);
  return (message) =>
    message.verbatim
      ? unlinked(wordsOf(message))
      : fromMarkdown(wordsOf(message), (text) => marked.lexer(text));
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
      // A service may refuse a whole message for a link that it finds wrong.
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

/** A stretch of text over which the styles do not change. */
export interface Span {
  text: string;
  styles: Set<Style['type']>;
  url: string | undefined;
}

/** Cuts a text wherever a style begins or ends, for a service that takes a list of pieces. */
export function spansOf({ text, entities }: Styled): Span[] {
  const edges = [
    ...new Set([0, text.length, ...entities.flatMap(({ offset, length }) => [offset, offset + length])]),
  ].sort((a, b) => a - b);
  return edges.slice(0, -1).map((start, index) => {
    const over = entities.filter(({ offset, length }) => offset <= start && start < offset + length);
    return {
      text: text.slice(start, edges[index + 1]),
      styles: new Set(over.map(({ type }) => type)),
      url: over.find((entity) => entity.type === 'text_link')?.url,
    };
  });
}
