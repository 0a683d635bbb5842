import type { Trust } from '../../../core/workspace/labels.ts';
import { withoutCredentials } from '../../../text/credentials.ts';
import { rangesOf } from '../../../text/search-terms.ts';
import { slice } from '../../../text/text.ts';
import { dateOf } from '../dates.ts';
import { conversationOf, lastLineOf } from '../indexing/rows.ts';
import type { Ranked } from './ranking.ts';

/** A line joins a passage beside it only up to this size, so that the best text stays near the top. */
const PASSAGE_CHARS = 700;

/** A line that scores less than this share of the best score is noise. */
const LEAST_SHARE = 0.08;

/** Once this many lines in a row have been left out, nothing more is expected to fit. */
const MAX_MISSES = 20;

/** Unless results are to fill their budget, a line that does not match must stand this near to one that does. */
const CONTEXT_PLACES = 2;

/** No more lines than this are passed over for not matching, as ranking each costs more than the last. */
const MAX_PASSED_OVER = 200;

/** The usual length of a citation, with its line breaks. */
const CITATION_CHARS = 35;

export interface Passage {
  /** A file, or `session:ID/POSITION` for an exchange in a conversation. */
  path: string;
  kind: 'note' | 'conversation';
  startLine: number;
  endLine: number;
  text: string;
  score: number;
  date: string | null;
  trust: Trust;
}

export interface Budget {
  limit: number;
  /** Each line counts as its length plus one, for its line break. */
  maxChars: number;
  /** Each passage after this many also counts the citation that `cite` puts above it. */
  freeCitations?: number;
}

export function toPassages(lines: Iterable<Ranked>, queryTerms: Set<string>, budget: Budget): Passage[] {
  return groupLines(lines, queryTerms, budget).flatMap(toPassage);
}

/**
 * Takes lines best first until the budget is full, and joins those that stand together. A line that fails
 * `matches` is taken only as the context of one that passes.
 */
export function groupLines(
  lines: Iterable<Ranked>,
  queryTerms: Set<string>,
  { limit, maxChars, freeCitations = limit }: Budget,
  matches: (line: Ranked) => boolean = () => true,
): Ranked[][] {
  const groups: Ranked[][] = [];
  let [left, misses, passedOver, least] = [maxChars, 0, 0, 0];
  for (const found of lines) {
    if (found.score < least || misses === MAX_MISSES || passedOver === MAX_PASSED_OVER) break;
    least ||= found.score * LEAST_SHARE;
    const group = groups.find((lines) => adjoins(lines, found));
    const isNear = (other: Ranked) => Math.abs(other.place - found.place) <= CONTEXT_PLACES && matches(other);
    if (!matches(found) && !group?.some(isNear)) {
      passedOver++;
      continue;
    }
    // The best line is given even when it is longer than the whole budget.
    const line =
      groups.length === 0 && found.text.length >= left ? excerpt(found, queryTerms, left - 1) : found;
    const citation = groups.length < freeCitations ? 0 : CITATION_CHARS;
    const cost = line.text.length + (group ? gapBetween(group, line) : 1 + citation);
    if (cost > left || (!group && groups.length === limit)) {
      misses++;
      continue;
    }
    [left, misses] = [left - cost, 0];
    if (group) group.push(line);
    else groups.push([line]);
  }
  return groups;
}

/** The line breaks that it takes to join a line to a group. */
function gapBetween(group: Ranked[], line: Ranked): number {
  return Math.min(
    ...group.map((other) => Math.max(other.line - lastLineOf(line), line.line - lastLineOf(other))),
  );
}

function adjoins(group: Ranked[], line: Ranked): boolean {
  const chars = group.reduce((sum, { text }) => sum + text.length, line.text.length);
  const isBeside = ({ source, place, untrusted }: Ranked) =>
    source === line.source && Math.abs(place - line.place) === 1 && untrusted === line.untrusted;
  return chars <= PASSAGE_CHARS && group.some(isBeside);
}

export function toPassage(group: Ranked[]): Passage[] {
  const [best] = group;
  if (!best) return [];
  const lines = group.toSorted((a, b) => a.place - b.place);
  const text = lines
    .map(({ line, text }, at) => '\n'.repeat(line - lastLineOf(lines[at - 1] ?? { line, text: '' })) + text)
    .join('');
  const numbers = lines.map(({ line }) => line);
  return [
    {
      path: best.source,
      kind: conversationOf(best.source) ? 'conversation' : 'note',
      startLine: Math.min(...numbers),
      endLine: Math.max(...lines.map(lastLineOf)),
      // An index that an earlier release built may hold credentials.
      text: withoutCredentials(text),
      score: Number(best.score.toFixed(4)),
      date: best.day === null ? null : dateOf(best.day),
      trust: best.untrusted ? 'untrusted' : 'trusted',
    },
  ];
}

/** The part of a line around its first match. */
function excerpt(line: Ranked, queryTerms: Set<string>, chars: number): Ranked {
  const at = rangesOf(line.text, new Map([...queryTerms].map((term) => [term, term])))[0]?.[0] ?? 0;
  const start = Math.max(0, Math.min(at - Math.floor(chars / 4), line.text.length - chars));
  const number = lastLineOf({ line: line.line, text: line.text.slice(0, start) });
  return { ...line, line: number, text: slice(line.text, start, start + chars) };
}

/** Formats passages for the model: where each is from, and then its text. */
export function cite(passages: Passage[]): string {
  const place = ({ path, kind, date, startLine, endLine }: Passage) => {
    const lines = startLine === endLine ? `line ${startLine}` : `lines ${startLine}-${endLine}`;
    if (endLine === 0) return `${path}, by its name`;
    return kind === 'note' ? `${path}, ${lines}` : `${path}, a conversation on ${date}`;
  };
  return passages.map((passage) => `[${place(passage)}]\n${passage.text}`).join('\n\n');
}
