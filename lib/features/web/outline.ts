import type { TokenizerCallbacks } from 'htmlparser2';

/** Converting a page takes time that grows faster than the page, so only this many tags are converted. */
const MAX_TAGS = 15_000;

const NOT_TEXT = new Set(['script', 'style', 'title']);
const INLINE = new Set('a abbr b bdi code em font i mark s small span strong sub sup time u wbr'.split(' '));
const DATA_SCRIPT = /json|template|^text\/(html|plain)/i;

/** What one pass over a page's tags finds. It builds no tree, so its cost does not depend on the page's depth. */
export interface Outline {
  title: string;
  /** The part of the source that is to be converted. */
  html: string;
  /** The plain text of the part in `html`. `restText` is the plain text of the rest. */
  text: string;
  restText: string;
  /** How many characters of text are outside `<noscript>`. */
  shownChars: number;
  hasScripts: boolean;
  /** The `href` of the page's `<base>`. */
  base: string | undefined;
  /** The page's first meta refresh. */
  refresh: { content: string; inNoscript: boolean } | undefined;
}

export async function outlineOf(source: string): Promise<Outline> {
  const title: string[] = [];
  const text: string[] = [];
  const restText: string[] = [];
  const found: Pick<Outline, 'shownChars' | 'hasScripts' | 'base' | 'refresh'> = {
    shownChars: 0,
    hasScripts: false,
    base: undefined,
    refresh: undefined,
  };
  let [tags, titles, cut, inside, inNoscript] = [0, 0, source.length, '', false];
  const add = (piece: string) => (tags > MAX_TAGS ? restText : text).push(piece);
  const breakAt = (name: string) => INLINE.has(name) || add(name === 'td' || name === 'th' ? ' ' : '\n');

  await readTags(source, {
    open(name, attributes, start) {
      if (++tags === MAX_TAGS + 1) cut = start;
      if (NOT_TEXT.has(name) && !attributes.has('/')) inside = name;
      if (name === 'title') titles++;
      if (name === 'noscript') inNoscript = true;
      if (name === 'script' && !DATA_SCRIPT.test(attributes.get('type') ?? '')) found.hasScripts = true;
      if (name === 'base') found.base ??= attributes.get('href');
      if (name === 'meta' && attributes.get('http-equiv')?.toLowerCase() === 'refresh')
        found.refresh ??= { content: attributes.get('content') ?? '', inNoscript };
      breakAt(name);
    },
    close(name) {
      if (name === inside) inside = '';
      if (name === 'noscript') inNoscript = false;
      breakAt(name);
    },
    text(piece) {
      if (inside === 'title' && titles === 1) title.push(piece);
      if (inside) return;
      add(piece.replace(/\s+/g, ' '));
      if (!inNoscript) found.shownChars += piece.trim().length;
    },
  });

  return {
    ...found,
    title: title.join('').replace(/\s+/g, ' ').trim(),
    html: source.slice(0, cut),
    text: tidied(text),
    restText: tidied(restText),
  };
}

function tidied(pieces: string[]): string {
  const lines = pieces.join('').split('\n');
  return lines
    .map((line) => line.replace(/ +/g, ' ').trim())
    .filter(Boolean)
    .join('\n');
}

interface TagReader {
  /** A tag that closes itself has the attribute "/". */
  open(name: string, attributes: Map<string, string>, start: number): void;
  close(name: string): void;
  text(piece: string): void;
}

/** The library's parser searches its stack of open elements at each tag, so only its tokenizer is used. */
async function readTags(source: string, reader: TagReader): Promise<void> {
  const { Tokenizer } = await import('htmlparser2');
  const nameAt = (start: number, end: number) => source.slice(start, end).toLowerCase();
  let tag = { name: '', start: 0, attributes: new Map<string, string>() };
  let attribute = { name: '', value: '' };
  const ignore = () => undefined;

  const callbacks: TokenizerCallbacks = {
    onopentagname(start, end) {
      tag = { name: nameAt(start, end), start: start - 1, attributes: new Map() };
    },
    onattribname(start, end) {
      attribute = { name: nameAt(start, end), value: '' };
    },
    onattribdata(start, end) {
      attribute.value += source.slice(start, end);
    },
    onattribentity(codePoint) {
      attribute.value += String.fromCodePoint(codePoint);
    },
    onattribend: () => tag.attributes.set(attribute.name, attribute.value),
    onopentagend: () => reader.open(tag.name, tag.attributes, tag.start),
    onselfclosingtag: () => reader.open(tag.name, tag.attributes.set('/', ''), tag.start),
    onclosetag: (start, end) => reader.close(nameAt(start, end)),
    ontext: (start, end) => reader.text(source.slice(start, end)),
    ontextentity: (codePoint) => reader.text(String.fromCodePoint(codePoint)),
    oncdata: ignore,
    oncomment: ignore,
    ondeclaration: ignore,
    onprocessinginstruction: ignore,
    onend: ignore,
  };

  const tokenizer = new Tokenizer({}, callbacks);
  tokenizer.write(source);
  tokenizer.end();
}
