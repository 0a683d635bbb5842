import { z } from 'zod';
import { conversationSource } from '../../../core/workspace/change-log.ts';
import type { LineRange, Trust } from '../../../core/workspace/labels.ts';
import { eachLine, type Line } from '../../../core/workspace/revise.ts';
import { MINUTE } from '../../../platform/clock.ts';
import { derivedId } from '../../../platform/ids.ts';
import type { ThreadTask } from '../../../platform/threads.ts';
import { withoutCredentials } from '../../../text/credentials.ts';
import { looseTermsOf, searchTermsOf } from '../../../text/search-terms.ts';
import { slice } from '../../../text/text.ts';

/** Change this with the tokeniser. The rows of each source are then made again, and serve until they have been. */
export const TERMS_VERSION = '2';

/** A longer line is indexed in pieces, so that a result is never much longer than its match. */
const PIECE_CHARS = 1000;

/** Lines are also scored in chunks of about this size, which reach a little into their neighbours. */
const CHUNK_CHARS = 1200;
const CHUNK_OVERLAP_LINES = 2;

/**
 * In a file with more lines than this, a row for each line would cost far more than the text, so short lines are
 * joined into units of up to JOINED_CHARS.
 */
const JOIN_FROM_LINES = 10_000;
const JOINED_CHARS = 500;

/** A file, or one exchange of a conversation. */
export interface Source {
  /** A file's path, or `session:ID/POSITION`. */
  name: string;
  /** The etag changes whenever the text or its trust labels do. */
  etag: string;
  day: number | undefined;
  text: string;
  untrusted: LineRange[];
  /** Set if the file's name is indexed too, as its line 0. */
  nameTrust?: Trust;
  /** Why a file that exists has no text here, or only part of it. */
  problem?: string;
}

/** One line that is not blank, a piece of a long one, or in a very long file a few short ones. */
export const Unit = z.object({
  id: z.string(),
  source: z.string(),
  /** The unit's position among the units of its source, counted from 0. */
  place: z.number(),
  line: z.number(),
  text: z.string(),
  /** The hash of the text, which is the key of the unit's vector. */
  hash: z.string(),
  chunk: z.string(),
  day: z.number().nullable(),
  untrusted: z.boolean(),
});
export type Unit = z.infer<typeof Unit>;

/**
 * The table holds units, chunks, and a header for each source. A header has the source's etag in `hash`, its
 * unit count in `place`, the version of its terms in `chunk` and any problem in `text`.
 */
export interface Row extends Omit<Unit, 'chunk'> {
  kind: 'header' | 'unit' | 'chunk';
  chunk: string;
  /** The session and position of an exchange in a conversation, as columns that a search can filter by. */
  session: string;
  position: number;
  terms: string | null;
  context: string | null;
}

export function conversationOf(source: string): { session: string; position: number } | undefined {
  const [, session, position] = /^session:([^/]+)\/(\d+)$/.exec(source) ?? [];
  return session ? { session, position: Number(position) } : undefined;
}

/** The exchanges just around this one, which often hold the details of a request. A file has none. */
export function nearbyExchanges(source: string): string[] {
  const exchange = conversationOf(source);
  return exchange
    ? [-2, -1, 1, 2].map((offset) => conversationSource(exchange.session, exchange.position + offset))
    : [];
}

/** The words of a file's path, which often say what its lines leave out. */
export const titleOf = (path: string) => path.replace(/^\.?memory\/|\.\w+$|\d+/g, ' ');

const sourceId = (source: string) => derivedId(source).slice(0, 16);

/** The id of the unit that is `offset` places from this one. That unit need not exist. */
export function neighbourId({ id, place }: Unit, offset: number): string {
  return `${id.slice(0, id.indexOf(':'))}:${place + offset}`;
}

export function lastLineOf({ line, text }: Pick<Unit, 'line' | 'text'>): number {
  return line + text.split('\n').length - 1;
}

export const makingRows: ThreadTask<Source, Row[]> = {
  name: 'making-rows',
  activity: 'Indexing it',
  deadlineMs: MINUTE,
  size: ({ text }) => text.length,
  run: rowsOf,
};

export function rowsOf({ name, etag, day, text: stored, untrusted, nameTrust, problem = '' }: Source): Row[] {
  const whole = withoutCredentials(stored);
  const all = eachLine(whole, untrusted);
  const isLong = whole.split('\n', JOIN_FROM_LINES + 1).length > JOIN_FROM_LINES;
  const [lines, overlap] = isLong ? [joined(all), 0] : [[...all], CHUNK_OVERLAP_LINES];
  const id = sourceId(name);
  const where = { source: name, day: day ?? null, session: '', position: 0, ...conversationOf(name) };
  const blank = {
    ...where,
    place: 0,
    line: 0,
    text: '',
    hash: '',
    chunk: '',
    untrusted: false,
    terms: null,
    context: null,
  };

  let chars = 0;
  const nameLines: Line[] = nameTrust ? [{ number: 0, text: name, trust: nameTrust }] : [];
  const units = nameLines
    .concat(lines)
    .flatMap((line) => piecesOf(line.text).map((text) => ({ ...line, text })))
    .map(({ number, text, trust }, place): Row => {
      const chunk = `${id}#${Math.floor(chars / CHUNK_CHARS)}`;
      chars += text.length;
      const content = {
        text,
        hash: derivedId(text).slice(0, 20),
        terms: termsOf(text).join(' '),
        untrusted: trust === 'untrusted',
      };
      return { ...blank, ...content, kind: 'unit', id: `${id}:${place}`, place, line: number, chunk };
    });

  const title = where.session ? [] : termsOf(titleOf(name));
  const starts = units.flatMap(({ chunk }, place) =>
    chunk === units[place - 1]?.chunk ? [] : [{ chunk, place }],
  );
  const chunks = starts.map(({ chunk, place }, index): Row => {
    const end = (starts[index + 1]?.place ?? units.length) + overlap;
    const terms = units.slice(Math.max(0, place - overlap), end).map((unit) => unit.terms);
    return { ...blank, kind: 'chunk', id: chunk, chunk, context: [...title, ...terms].join(' ') };
  });

  return [
    { ...blank, kind: 'header', id, hash: etag, place: units.length, chunk: TERMS_VERSION, text: problem },
    ...units,
    ...chunks,
  ];
}

function termsOf(text: string): string[] {
  return [...searchTermsOf(text), ...looseTermsOf(text)];
}

function joined(lines: Iterable<Line>): Line[] {
  const groups: Line[] = [];
  for (const line of lines) {
    const last = groups.at(-1);
    const fits = last?.trust === line.trust && last.text.length + line.text.length < JOINED_CHARS;
    // Unlike `+`, `join` makes one flat string, and lets its parts be collected.
    if (fits) last.text = [last.text, line.text].join('\n');
    else groups.push(line);
  }
  return groups;
}

/** Splits a long line into pieces. Each ends at a sentence or a space, if there is one in its second half. */
function piecesOf(line: string): string[] {
  const pieces: string[] = [];
  for (let start = 0; start < line.length; ) {
    const most = slice(line, start, start + PIECE_CHARS) || line.slice(start, start + 1);
    const isLast = start + PIECE_CHARS >= line.length;
    const piece = isLast
      ? line.slice(start)
      : ((/^.{500,}(?:[.!?] |[。！？])/s.exec(most) ?? /^.{500,}[\s，,]/s.exec(most))?.[0] ?? most);
    pieces.push(piece);
    start += piece.length;
  }
  return pieces.filter((piece) => piece.trim() !== '');
}
