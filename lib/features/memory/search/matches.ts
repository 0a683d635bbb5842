import { formsOf, rangesOf, sharedTerms } from '../../../text/search-terms.ts';
import { slice } from '../../../text/text.ts';
import { conversationOf, lastLineOf, titleOf } from '../indexing/rows.ts';
import type { DayRange } from './named-days.ts';
import type { Passage } from './passages.ts';
import type { Ranked } from './ranking.ts';

/** The ways in which a line can match, surest first. */
export const MATCH_KINDS = ['words', 'meaning', 'name', 'date'] as const;
type MatchKind = (typeof MATCH_KINDS)[number];

/** An excerpt fits a card on a phone. */
const EXCERPT_LINES = 4;
const LINE_CHARS = 200;
const LEAD_CHARS = 40;

/** Where a passage matches a query. */
export interface Match {
  by: MatchKind;
  lines: number[];
  /** The matching lines, and the one after each if there is room. `…` stands for what is left out. */
  excerpt: string;
  excerptLine: number;
  /** Where the excerpt has the query's words. */
  highlights: { start: number; end: number }[];
}

/** Tells the lines that match one query from those that only rank. */
export class Matcher {
  readonly #forms: Map<string, string>;
  readonly #days: DayRange[];
  readonly #isClose: (line: Ranked) => boolean;
  readonly #kinds = new Map<string, MatchKind | undefined>();
  readonly #matchedSources = new Set<string>();

  constructor(query: string, days: DayRange[], isClose: (line: Ranked) => boolean) {
    this.#forms = formsOf(query);
    this.#days = days;
    this.#isClose = isClose;
  }

  /** Ask about the lines best first: a file whose name matches is given by its best line alone. */
  readonly kindOf = (line: Ranked): MatchKind | undefined => {
    if (!this.#kinds.has(line.id)) {
      const kind = this.#examine(line);
      this.#kinds.set(line.id, kind);
      if (kind) this.#matchedSources.add(line.source);
    }
    return this.#kinds.get(line.id);
  };

  /** `units` are what the passage was made of. Returns null for a passage that is only context. */
  matchIn({ text, startLine }: Passage, units: Ranked[]): Match | null {
    const by = MATCH_KINDS.find((kind) => units.some((unit) => this.kindOf(unit) === kind));
    if (!by) return null;
    const matching = units.filter((unit) => this.kindOf(unit) === by);
    const all = text.split('\n').map((line, at) => ({
      number: startLine + at,
      text: line.trim(),
      words: new Set(sharedTerms(line, this.#forms)).size,
    }));
    const written = all.filter((line) => line.text !== '');
    const ofUnits = written.filter(({ number }) =>
      matching.some((unit) => number >= unit.line && number <= lastLineOf(unit)),
    );
    // A unit may be many short lines, of which only one has the words.
    const lines = ofUnits.some(({ words }) => words > 0) ? ofUnits.filter(({ words }) => words > 0) : ofUnits;

    const best = lines.toSorted((a, b) => b.words - a.words);
    const following = best.flatMap((line) => written[written.indexOf(line) + 1] ?? []);
    const chosen = [...new Set([...best, ...following])].slice(0, EXCERPT_LINES);
    const excerpt = written
      .flatMap((line, at) => {
        if (chosen.includes(line)) return this.#clip(line.text);
        const isFirstOfGap = chosen.some((other) => other === written[at - 1]);
        return isFirstOfGap && chosen.some(({ number }) => number > line.number) ? '…' : [];
      })
      .join('\n');
    return {
      by,
      lines: lines.map(({ number }) => number),
      excerpt,
      excerptLine: written.find((line) => chosen.includes(line))?.number ?? startLine,
      highlights: rangesOf(excerpt, this.#forms).map(([start, end]) => ({ start, end })),
    };
  }

  #examine(line: Ranked): MatchKind | undefined {
    const { text, source, day } = line;
    const hasWords = (some: string) => sharedTerms(some, this.#forms).length > 0;
    if (hasWords(text)) return 'words';
    if (this.#isClose(line)) return 'meaning';
    if (!this.#matchedSources.has(source) && !conversationOf(source) && hasWords(titleOf(source)))
      return 'name';
    return day !== null && this.#days.some(({ first, last }) => day >= first && day <= last)
      ? 'date'
      : undefined;
  }

  /** A long line is shown from the start of a word just before its first match. */
  #clip(line: string): string {
    if (line.length <= LINE_CHARS) return line;
    const at = rangesOf(line, this.#forms)[0]?.[0] ?? 0;
    const earliest = Math.max(0, at - LEAD_CHARS);
    const start = earliest === 0 ? 0 : earliest + line.slice(earliest, at).indexOf(' ') + 1;
    const end = start + LINE_CHARS;
    return `${start > 0 ? '…' : ''}${slice(line, start, end)}${end < line.length ? '…' : ''}`;
  }
}
