import { isUtf8 } from 'node:buffer';

type Encoding = 'utf-8' | 'utf-16le' | 'utf-16be';

/** A file is binary if over this share of its start is control or undecodable characters, with a NUL among them. */
const BINARY_SHARE = 0.1;
const SAMPLE_CHARS = 8000;

export interface DecodedText {
  /** The text, with no byte-order mark or NUL, and with LF line ends. */
  text: string;
  /** True if some bytes were not valid in the file's encoding, and were read as U+FFFD. */
  damaged: boolean;
}

/** Decodes a file in the encodings that people save text in. Returns undefined for a binary file. */
export function decodeText(bytes: Buffer): DecodedText | undefined {
  const encoding = encodingOf(bytes);
  const raw = new TextDecoder(encoding).decode(bytes);
  if (looksBinary(raw)) return undefined;
  return { text: withLineFeeds(raw.replaceAll('\0', '')), damaged: encoding === 'utf-8' && !isUtf8(bytes) };
}

/** Files of these types can pass for text, or for damaged text, and changing their characters would break them. */
export function isNeverText(path: string): boolean {
  return /\.(pdf|jpe?g|png|gif|webp|avif|heic|zip|gz|docx|xlsx|pptx|bin|pkl|db|sqlite)$/i.test(path);
}

/** Why Wakeful will not change a file whose text is `damaged`. No encoding is ever guessed. */
export function notUnicode(path: string): string {
  return `${path} has bytes that are not UTF-8, so it cannot be read in full and is never rewritten. Save it as UTF-8.`;
}

/** Wraps the same bytes in a Buffer, with no copy. A Buffer crosses to another thread as a plain Uint8Array. */
export function bufferOf({ buffer, byteOffset, byteLength }: Uint8Array): Buffer {
  return Buffer.from(buffer, byteOffset, byteLength);
}

export function withLineFeeds(text: string): string {
  return text.replace(/\r\n?/g, '\n');
}

export function encodingOf(bytes: Buffer): Encoding {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'utf-16le';
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return 'utf-16be';
  return 'utf-8';
}

function looksBinary(raw: string): boolean {
  // A crash can pad a text file with a run of NULs, so a run counts once.
  const sample = raw.slice(0, SAMPLE_CHARS).replace(/\0+/g, '\0');
  const odd = sample.match(/[^\P{Cc}\t\n\r\f]|\uFFFD/gu)?.length ?? 0;
  return sample.includes('\0') && odd > 2 && odd > sample.length * BINARY_SHARE;
}

/** A final line end does not start another line. */
export function linesOf(text: string): string[] {
  return text === '' ? [] : text.replace(/\n$/, '').split('\n');
}

/** Cuts text without leaving half of a surrogate pair, which the model's API rejects. */
export function slice(text: string, start: number, end?: number): string {
  return text.slice(start, end).replace(/^\p{Cs}|\p{Cs}$/gu, '');
}

export function shortened(text: string, maxChars: number): string {
  if (text.length <= maxChars) return text;
  return `${slice(text, 0, maxChars)}… [${text.length - maxChars} more characters]`;
}

/** As `shortened`, for a person to read: the mark is the same in every language. */
export function clipped(text: string, maxChars: number): string {
  return text.length <= maxChars ? text : `${slice(text, 0, maxChars)}…`;
}

/** Reduces a name to a slug, so that names match whatever their letter case, spacing and punctuation. */
export function slugOf(text: string): string {
  const words =
    text
      .normalize('NFKC')
      .toLowerCase()
      .match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  return words.join('-');
}

/** Puts code in a Markdown fence that nothing in it can close. */
export function fenced(code: string, language = ''): string {
  const longest = (code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${code}\n${fence}`;
}
