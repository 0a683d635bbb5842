import { encodingOf, withLineFeeds } from '../../text/text.ts';

export interface Edit {
  oldText: string;
  newText: string;
}

export type EditResult = { ok: true; body: Buffer } | { ok: false; reason: string };

/** A file as a string that turns back into the same bytes, even if they are not valid text. */
interface Lossless {
  source: string;
  from(text: string): string;
  toBytes(source: string): Buffer;
}

/**
 * Applies all the edits in order, or none. They are written as the model reads the file (LF, no NUL);
 * the file keeps its encoding and line ends, and every byte outside the edits.
 */
export function applyEdits(bytes: Buffer, edits: Edit[]): EditResult {
  const file = lossless(bytes);
  const lineEnd = /\r\n?|\n/.exec(file.source)?.[0] ?? '\n';
  let { source } = file;
  for (const [index, { oldText, newText }] of edits.entries()) {
    const found = locate(source, file.from(withLineFeeds(oldText)));
    if (typeof found === 'string') return { ok: false, reason: `The oldText of edit ${index + 1} ${found}.` };
    const replacement = file.from(withLineFeeds(newText).replaceAll('\n', lineEnd));
    source = source.slice(0, found.start) + replacement + source.slice(found.end);
  }
  return { ok: true, body: file.toBytes(source) };
}

/**
 * In one line, counted from 0, replaces the first match of an ASCII pattern and adds to the end. Every other byte
 * stays.
 */
export function amendLine(
  bytes: Buffer,
  index: number,
  pattern: RegExp | undefined,
  replacement: string,
  added: string,
): Buffer {
  const file = lossless(bytes);
  const parts = file.source.split(/(\r\0*\n|\r|\n)/);
  const before = parts[2 * index] ?? '';
  const line = pattern ? before.replace(pattern, () => file.from(replacement)) : before;
  let end = line.length;
  while (end > 0 && ' \t\0'.includes(line.charAt(end - 1))) end--;
  return file.toBytes(
    parts.with(2 * index, line.slice(0, end) + file.from(added) + line.slice(end)).join(''),
  );
}

function locate(source: string, wanted: string): { start: number; end: number } | string {
  const readable = withLineFeeds(source.replaceAll('\0', ''));
  const at = readable.indexOf(wanted);
  if (at < 0) return 'is not in the file. Read the file and copy the text exactly';
  if (readable.includes(wanted, at + 1))
    return 'is in the file more than once. Include more of the text around it';
  let start = offsetIn(source, at);
  while (source[start] === '\0') start++;
  return { start, end: offsetIn(source, at + wanted.length) };
}

/** Where a position in the readable text lies in the source. */
function offsetIn(source: string, position: number): number {
  let offset = position;
  for (const hidden of source.matchAll(/\r\0*(?=\n)|\0/g)) {
    if (hidden.index >= offset) break;
    offset += hidden[0].length;
  }
  return offset;
}

export function lossless(bytes: Buffer): Lossless {
  const encoding = encodingOf(bytes);
  if (encoding === 'utf-8') {
    return {
      source: bytes.toString('latin1'),
      from: (text) => Buffer.from(text).toString('latin1'),
      toBytes: (source) => Buffer.from(source, 'latin1'),
    };
  }

  const whole = bytes.length - (bytes.length % 2);
  const reordered = (units: Buffer) => (encoding === 'utf-16be' ? Buffer.from(units).swap16() : units);
  return {
    source: reordered(bytes.subarray(0, whole)).toString('utf16le'),
    from: (text) => text,
    toBytes: (source) => Buffer.concat([reordered(Buffer.from(source, 'utf16le')), bytes.subarray(whole)]),
  };
}
