import { derivedId } from '../../../platform/ids.ts';
import { MARK } from '../../../text/forgotten.ts';
import { parseLine } from '../../../text/note-lines.ts';
import { fold, phrasePattern } from '../../../text/phrase.ts';
import { type Block, type Format, rowsOf, splitLine } from '../../../text/pieces.ts';
import { scrubData, unescaped } from '../../../text/scrub-data.ts';
import { formsOf, searchKeysOf, sharedTerms } from '../../../text/search-terms.ts';
import { clipped } from '../../../text/text.ts';
import { linePrint } from './prints.ts';

const SHOWN_CHARS = 2000;
const HALF_ID = 12;

/** A line that is this long may have been wrapped in mid-sentence. */
const WRAPPED_FROM = 40;

/** What to look for in one place. It is plain data, so that it can cross to a thread. */
export interface Search {
  /**
   * The place that is searched, such as one file with its versions. A copy that no preview lists has no place: its
   * sentence is erased if the owner chose that sentence anywhere.
   */
  place: string | undefined;
  phrase?: string;
  /** A line that cites this source is erased. */
  source?: string;
  /** Fingerprints of sentences that are erased. */
  copies?: ReadonlySet<string>;
  /** Fingerprints by file. Such a sentence is erased from a line that cites that file. */
  copiesFrom?: ReadonlyMap<string, ReadonlySet<string>>;
  /** Fingerprints of sentences that are near matches. */
  lookalikes?: ReadonlySet<string>;
  /** Also look for near matches. */
  near: boolean;
  /** The ids of the matches to erase. Without this, all are erased but the near ones. */
  only?: ReadonlySet<string>;
}

export interface Found {
  id: string;
  text: string;
  near: boolean;
  goes: boolean;
}

type Likeness = 'exact' | 'near' | undefined;

/** A match of the phrase, by its position in the folded text of a line. */
interface Span {
  start: number;
  end: number;
  likeness: Likeness;
}

/** Takes what is being forgotten out of the texts of one place, and keeps a list of what it found. */
export class Scrubber {
  readonly found = new Map<string, Found>();
  readonly #search: Search;
  readonly #pattern: RegExp | undefined;
  readonly #terms: string[];
  readonly #forms: Map<string, string>;
  readonly #byPrint: boolean;
  /** Scrubbed lines are cached, because the versions of a file share most of their lines. */
  readonly #seen = new Map<string, string | undefined>();

  constructor(search: Search) {
    const { phrase, near, copies, copiesFrom, lookalikes } = search;
    this.#search = search;
    this.#pattern = phrase === undefined ? undefined : phrasePattern(phrase);
    this.#terms = near ? [...searchKeysOf(phrase ?? '')] : [];
    this.#forms = formsOf(near ? (phrase ?? '') : '');
    this.#byPrint = Boolean(copies?.size || copiesFrom?.size || (near && lookalikes?.size));
  }

  /** Scrubs a message or a record, leaving a mark in place of each match. */
  readonly marked = (text: string): string => this.#scrubBlocks(text.split('\n'), 'prose', MARK);

  /** Scrubs a file. In prose, lines and tables, a match leaves no mark. */
  readonly removed = (text: string, format: Format = 'prose'): string => {
    if (format !== 'data')
      return this.#scrubBlocks(format === 'table' ? rowsOf(text) : text.split('\n'), format, '');
    return this.#pattern ? scrubData(text, this.#pattern, (around) => this.goes(around)) : text;
  };

  /** Records a match, and returns whether it is to be erased. */
  goes(text: string, near = false): boolean {
    const { place, only } = this.#search;
    const own = derivedId(text.trim()).slice(0, HALF_ID);
    const id = derivedId(place ?? '').slice(0, HALF_ID) + own;
    const isChosen = (ids: ReadonlySet<string>) =>
      place === undefined ? [...ids].some((one) => one.endsWith(own)) : ids.has(id);
    const goes = only ? isChosen(only) : !near;
    if (this.found.get(id)?.near !== false)
      this.found.set(id, { id, text: clipped(text.trim(), SHOWN_CHARS), near, goes });
    return goes;
  }

  #scrubBlocks(blocks: string[], format: Format, mark: string): string {
    const spans = this.#spansIn(blocks, format);
    const looksFurther = this.#terms.length > 0 || this.#byPrint || this.#search.source !== undefined;
    const scrubbed = blocks.map((block, index) => {
      const own = spans.get(index);
      if (own) return this.#scrubBlock(block, format, mark, own);
      if (!looksFurther) return block;
      const key = mark + block;
      if (!this.#seen.has(key)) this.#seen.set(key, this.#scrubBlock(block, format, mark, []));
      return this.#seen.get(key);
    });
    return scrubbed.filter((block) => block !== undefined).join('\n');
  }

  /** The phrase's matches, by the index of each block that they touch. */
  #spansIn(blocks: string[], format: Format): Map<number, Span[]> {
    const spans = new Map<number, Span[]>();
    if (!this.#pattern) return spans;

    // A row may hold line ends, so NULs stand between the blocks while they are folded.
    const plain = blocks.map((block) =>
      (format === 'lines' ? unescaped(block) : block).replaceAll('\0', ' '),
    );
    const folded = fold(plain.join('\0')).split('\0');
    const lengthAt = (index: number) => folded[index]?.length ?? 0;
    const isOneLine = !this.#search.phrase?.trim().includes('\n');

    let [index, offset] = [0, 0];
    for (const { 0: match, index: start } of folded.join('\n').matchAll(this.#pattern)) {
      while (offset + lengthAt(index) <= start) offset += lengthAt(index++) + 1;
      const end = start + match.length;
      const isWrapped = format === 'prose' && lengthAt(index) >= WRAPPED_FROM;
      const likeness = end > offset + lengthAt(index) && isOneLine && !isWrapped ? 'near' : 'exact';
      for (let [at, from] = [index, offset]; from < end; from += lengthAt(at++) + 1) {
        const span: Span = { start: start - from, end: end - from, likeness };
        if (!spans.get(at)?.push(span)) spans.set(at, [span]);
      }
    }
    return spans;
  }

  /** Returns undefined if nothing is left of the line. */
  #scrubBlock(line: string, format: Format, mark: string, spans: Span[]): string | undefined {
    if (line.trim() === '') return line;
    const { before, pieces, after }: Block =
      format === 'prose' ? splitLine(line) : { before: '', pieces: [line], after: '' };
    const sources = after.trim() === '' ? [] : parseLine(line).sources;
    const [inBefore, ...inPieces] = likenessOfParts([before, ...pieces, after], spans);
    const cites = this.#search.source !== undefined && sources.includes(this.#search.source);
    const whole = best(inBefore, inPieces.pop(), cites ? 'exact' : undefined);
    const asCopy = pieces.length > 1 ? this.#asCopy(line, sources) : undefined;
    if (this.#decide(line, best(whole, asCopy))) return mark || undefined;

    const gone = pieces.map((piece, at) =>
      this.#decide(piece, best(inPieces[at], this.#asCopy(piece, sources), this.#byWords(piece))),
    );
    if (!gone.includes(true)) return line;
    const rest = pieces.map((piece, at) => (gone[at] ? mark && `${mark} ` : piece)).join('');
    return rest.trim() === '' ? undefined : before + rest.trimEnd() + after;
  }

  #decide(text: string, likeness: Likeness): boolean {
    return likeness !== undefined && this.goes(text, likeness === 'near');
  }

  #asCopy(text: string, sources: string[]): Likeness {
    if (!this.#byPrint || !/[\p{L}\p{N}]/u.test(text)) return undefined;
    const { copies, copiesFrom, lookalikes } = this.#search;
    const print = linePrint(text);
    if (copies?.has(print) || sources.some((source) => copiesFrom?.get(source)?.has(print))) return 'exact';
    return lookalikes?.has(print) ? 'near' : undefined;
  }

  /** A near match has the phrase's main words in any order, and in any form that a search would find. */
  #byWords(text: string): Likeness {
    if (this.#terms.length === 0) return undefined;
    const has = new Set(sharedTerms(text, this.#forms));
    return this.#terms.every((term) => has.has(term)) ? 'near' : undefined;
  }
}

function best(...all: Likeness[]): Likeness {
  return all.includes('exact') ? 'exact' : all.find(Boolean);
}

/** Returns, for each part of a line, the best likeness of the spans that touch it. The spans are in order. */
function likenessOfParts(parts: string[], spans: Span[]): Likeness[] {
  let [first, end] = [0, 0];
  return parts.map((part) => {
    if (first === spans.length || part.trim() === '') {
      end += part.length;
      return undefined;
    }
    const start = end;
    end += fold(part).length;
    while ((spans[first]?.end ?? Number.POSITIVE_INFINITY) <= start) first++;
    let likeness: Likeness;
    for (let at = first; (spans[at]?.start ?? end) < end; at++)
      likeness = best(likeness, spans[at]?.likeness);
    return likeness;
  });
}
