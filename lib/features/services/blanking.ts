import { SECOND } from '../../platform/clock.ts';
import { Fault } from '../../platform/fault.ts';
import type { ThreadTask } from '../../platform/threads.ts';
import { bufferOf } from '../../text/text.ts';
import { BACKSLASH, decoded, ENTITY, type Escaping, LINE_BREAK, PERCENT } from './escapes.ts';

/** A text that no program may see, and what it sees instead. */
export interface Hidden {
  value: string;
  placeholder: string;
}

interface Span {
  start: number;
  end: number;
  placeholder: string;
}

/** Two layers cover such things as an address inside JSON, or JSON inside a page. */
const MAX_LAYERS = 2;

/** V8 holds all of a `replace`'s matches at once, and millions of them end the process. So text is searched in windows. */
const WINDOW_CHARS = 512 * 1024;

/** Windows overlap by more than an escaped secret can take up: this many characters for each of its own. */
const OVERLAP_PER_CHAR = 64;

const MAX_ECHOES = 100_000;

/** A byte is held as one character, so that any encoding and any binary data pass through unchanged. */
export const blanking: ThreadTask<
  { hidden: Hidden[]; texts: string[]; body: Uint8Array },
  { texts: string[]; changedBody: Uint8Array | undefined }
> = {
  name: 'blanking',
  activity: "Checking the service's answer for secrets",
  deadlineMs: 60 * SECOND,
  size: ({ hidden, texts, body }) =>
    [body, ...texts, ...hidden.map(({ value }) => value)].reduce((sum, { length }) => sum + length, 0),
  run({ hidden, texts, body }) {
    const forms = hidden.flatMap(formsOf);
    const before = bufferOf(body).toString('latin1');
    const after = blanked(before, forms);
    return {
      texts: texts.map((text) => blanked(text, forms)),
      changedBody: after === before ? undefined : Buffer.from(after, 'latin1'),
    };
  },
};

function formsOf({ value, placeholder }: Hidden): Hidden[] {
  const encoded = [0, 1, 2].map((offset) => base64At(value, offset));
  const forUrls = encoded.map((form) => form.replaceAll('+', '-').replaceAll('/', '_'));
  const forms = new Set([value, value.replaceAll(' ', '+'), ...encoded, ...forUrls]);
  const inUtf16 = (text: string) => [...text].join('\0');
  return [
    ...[...forms].map((form) => ({ value: form, placeholder })),
    { value: inUtf16(value), placeholder: inUtf16(placeholder) },
  ];
}

/** The base64 characters that depend only on a text, when it comes `offset` bytes after the start of a group. */
function base64At(text: string, offset: number): string {
  const encoded = Buffer.from(' '.repeat(offset) + text, 'latin1').toString('base64');
  return encoded.slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + text.length) * 4) / 3));
}

function blanked(text: string, forms: Hidden[]): string {
  const overlap = OVERLAP_PER_CHAR * Math.max(0, ...forms.map(({ value }) => value.length));
  const pieces: string[] = [];
  let done = 0;
  for (let from = 0; from < text.length; from += WINDOW_CHARS) {
    const spans = spansIn(text.slice(from, from + WINDOW_CHARS + overlap), forms, MAX_LAYERS);
    for (const { start, end, placeholder } of spans.sort((a, b) => a.start - b.start || b.end - a.end)) {
      if (from + start >= done) pieces.push(text.slice(done, from + start) + placeholder);
      done = Math.max(done, from + end);
    }
    assertFew(pieces);
  }
  return pieces.join('') + text.slice(done);
}

function assertFew(echoes: unknown[]): void {
  if (echoes.length > MAX_ECHOES)
    throw new Fault('too_large', `The service's answer repeats a key over ${MAX_ECHOES} times.`);
}

/** Encoders differ in which characters they escape, so the text is decoded and searched, and not the secret encoded. */
function spansIn(text: string, forms: Hidden[], layers: number): Span[] {
  const spans: Span[] = [];
  for (const { value, placeholder } of forms) {
    for (let start = text.indexOf(value); start >= 0; start = text.indexOf(value, start + value.length))
      spans.push({ start, end: start + value.length, placeholder });
    assertFew(spans);
  }
  if (layers === 0) return spans;

  const within = [PERCENT, BACKSLASH, ENTITY, LINE_BREAK].flatMap((escaping) => {
    const plain = decoded(text, escaping);
    if (plain.length === text.length) return [];
    return beforeDecoding(spansIn(plain, forms, escaping === LINE_BREAK ? 0 : layers - 1), text, escaping);
  });
  return spans.concat(within);
}

/** Moves spans of a decoded text to where they are in the text itself. */
function beforeDecoding(spans: Span[], text: string, escaping: Escaping): Span[] {
  if (spans.length === 0) return spans;
  const findStart = locator(text, escaping);
  for (const span of spans.sort((a, b) => a.start - b.start)) span.start = findStart(span.start).start;
  const findLast = locator(text, escaping);
  for (const span of spans.sort((a, b) => a.end - b.end)) span.end = findLast(span.end - 1).end;
  return spans;
}

/** Returns a function that says where a character of the decoded text came from. It must be asked in rising order. */
function locator(text: string, { pattern, decode }: Escaping) {
  const matches = text.matchAll(pattern);
  let match = matches.next().value;
  let shift = 0;
  return (at: number): { start: number; end: number } => {
    for (; match && match.index <= at + shift; match = matches.next().value) {
      const { length } = decode(match[0]);
      if (at + shift < match.index + length)
        return { start: match.index, end: match.index + match[0].length };
      shift += match[0].length - length;
    }
    return { start: at + shift, end: at + shift + 1 };
  };
}
