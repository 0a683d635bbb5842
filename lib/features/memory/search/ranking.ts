import { searchKeysOf, sharedTerms } from '../../../text/search-terms.ts';
import { overlap } from '../../../text/terms.ts';
import { nearbyExchanges, neighbourId, type Unit } from '../indexing/rows.ts';
import type { DayRange } from './named-days.ts';
import { ENOUGH_NEAREST, type SimilarityScale } from './similarity-scale.ts';

/** What the index found for a query, with the scores as the index gave them. */
export interface Evidence {
  units: Unit[];
  /** BM25 scores of units, by unit id. */
  keyword: Map<string, number>;
  /** BM25 scores of chunks, by chunk id. */
  chunks: Map<string, number>;
  /** Cosine similarities, by the hash of a unit's text. */
  similarity: Map<string, number>;
  /** Whether the memory is so small that `similarity` has every line that has a vector. */
  hasEverySimilarity: boolean;
  /** Undefined if the query has no vector, or the embedder is not calibrated yet. */
  scale?: SimilarityScale;
  days: DayRange[];
  /** The query's less sure terms, each with the stem that it stands for. */
  forms?: Map<string, string>;
}

export interface Weights {
  /** The share of a line's own score that comes from its vector. */
  vector: number;
  /**
   * The shares of a line's score that are lent to the lines at -2, -1, +1 and +2. An answer tends to follow its
   * question.
   */
  lent: [number, number, number, number];
  /** The share of an exchange's best score that is lent to the first line of each exchange around it. */
  exchange: number;
  chunk: number;
  /** What a line gains, as a share, when the query names its label: the `Dentist` of `Dentist: Tuesday`. */
  label: number;
  namedDay: number;
  /** The share of its score that the oldest note keeps. If it were lower, recent chatter would bury an old answer. */
  decayFloor: number;
  /** MMR: how much of its score a line loses for repeating one that is already chosen. */
  diversity: number;
}

export const WEIGHTS: Weights = {
  vector: 0,
  lent: [0.2, 0.3, 0.5, 0.3],
  exchange: 0.5,
  chunk: 1,
  label: 0.3,
  namedDay: 1,
  decayFloor: 0.95,
  diversity: 0.3,
};

/** Things are often written down a few days after they happen. */
export const DAYS_BEFORE = 1;
export const DAYS_AFTER = 6;

const HALF_LIFE_DAYS = 30;

/**
 * Among the first few lines, those that match the same words as the best and have at least this share of its
 * score are ordered by date.
 */
const NEAR_EQUAL = 0.6;
const NEAR_EQUAL_PLACES = 4;

export interface Ranked extends Unit {
  score: number;
  /** In meaning, on any embedder: 0 is unrelated, and 1 is about the same thing. Undefined if it is not known. */
  closeness: number | undefined;
  /** By the reranker, if it read the line: 0 is unrelated, and 1 is as good as the query's own text. */
  fit?: number;
  /** The line says much the same as the best one, so only its date decides its place. */
  isNearEqual?: boolean;
  terms: Set<string>;
}

/** Yields the candidates, best first. It is lazy, because MMR costs more with each line that is taken. */
export function* rank(evidence: Evidence, queryTerms: Set<string>, weights: Weights): Iterable<Ranked> {
  const lines = diversified(scored(evidence, queryTerms, weights), weights.diversity, evidence.forms);
  const first: Ranked[] = [];
  for (let next = lines.next(); !next.done; next = lines.next()) {
    if (first.push(next.value) === NEAR_EQUAL_PLACES) break;
  }
  yield* evidence.days.length === 0 && weights.decayFloor < 1 ? newestFirst(first, queryTerms) : first;
  yield* lines;
}

function scored(evidence: Evidence, queryTerms: Set<string>, weights: Weights): Omit<Ranked, 'terms'>[] {
  const { units, keyword, chunks, similarity, days } = evidence;
  const share = similarity.size > 0 ? (keyword.size > 0 ? weights.vector : 1) : 0;
  const [words, context] = [scaled(keyword, 0), scaled(chunks, 0)];
  const meaning = scaled(similarity, floorOf(evidence));
  const own = new Map(units.map(({ id, hash }) => [id, (1 - share) * words(id) + share * meaning(hash)]));

  const bestOfSource = new Map<string, number>();
  for (const { id, source, day } of units) {
    bestOfSource.set(
      `${day} ${source}`,
      Math.max(own.get(id) ?? 0, bestOfSource.get(`${day} ${source}`) ?? 0),
    );
  }
  const newest = Math.max(...units.map(({ day }) => day ?? Number.NEGATIVE_INFINITY));

  const all = units.map((unit) => {
    const { id, day, chunk, hash } = unit;
    const borrowed = Math.max(
      ...[2, 1, -1, -2].map(
        (offset, at) => (weights.lent[at] ?? 0) * (own.get(neighbourId(unit, offset)) ?? 0),
      ),
    );
    const nearbyScores =
      unit.place === 0
        ? nearbyExchanges(unit.source).map((source) => bestOfSource.get(`${day} ${source}`) ?? 0)
        : [];
    const relevance =
      (own.get(id) ?? 0) +
      Math.max(borrowed, weights.exchange * Math.max(0, ...nearbyScores)) +
      weights.chunk * (1 - share / 2) * context(chunk) +
      weights.namedDay * nearness(day, days);
    const freshness = day === null || days.length > 0 ? 1 : 0.5 ** ((newest - day) / HALF_LIFE_DAYS);
    const labelled = namesLabel(queryTerms, unit.text) ? 1 + weights.label : 1;
    const score = relevance * labelled * (weights.decayFloor + (1 - weights.decayFloor) * freshness);
    return { ...unit, score, closeness: closenessOf(hash, evidence) };
  });
  return all
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score || a.place - b.place || (a.id < b.id ? -1 : 1));
}

/** Cosines have no natural zero, so they are measured from the least of the nearest, if there are enough. */
function floorOf({ similarity, scale }: Evidence): number {
  return similarity.size > ENOUGH_NEAREST ? Math.min(...similarity.values()) : (scale?.unrelated ?? 0);
}

function closenessOf(hash: string, { similarity, hasEverySimilarity, scale }: Evidence): number | undefined {
  const cosine = similarity.get(hash);
  if (!scale) return undefined;
  if (cosine === undefined) return hasEverySimilarity ? undefined : 0;
  return (cosine - scale.unrelated) / (scale.close - scale.unrelated);
}

export const isClose = ({ closeness = 0 }: Ranked) => closeness >= 1;

function namesLabel(queryTerms: Set<string>, text: string): boolean {
  const [, label = ''] = /^([^:：]{1,40})(?::\**\s|：)/.exec(text) ?? [];
  return [...searchKeysOf(label)].some((term) => queryTerms.has(term));
}

/** Rescales scores to run from 0 at the floor to 1 at the best. */
function scaled(scores: Map<string, number>, floor: number): (key: string) => number {
  const span = Math.max(...scores.values()) - floor;
  return (key) => (span > 0 ? Math.max(0, ((scores.get(key) ?? floor) - floor) / span) : 0);
}

function nearness(day: number | null, days: DayRange[]): number {
  if (day === null) return 0;
  const near = ({ first, last }: DayRange) =>
    day >= first && day <= last ? 1 : day >= first - DAYS_BEFORE && day <= last + DAYS_AFTER ? 0.7 : 0;
  return Math.max(0, ...days.map(near));
}

/** A line that has a word of the query in another form counts as having its stem. */
function termsOfLine(text: string, forms: Evidence['forms']): Set<string> {
  const terms = searchKeysOf(text);
  return forms?.size ? new Set([...terms, ...sharedTerms(text, forms)]) : terms;
}

/** Maximal marginal relevance. A penalty only grows, so only the line at the head needs it brought up to date. */
function* diversified(
  lines: Omit<Ranked, 'terms'>[],
  diversity: number,
  forms: Evidence['forms'],
): Generator<Ranked> {
  const queue = lines.map((line) => ({ line, score: line.score, compared: 0, terms: new Set<string>() }));
  const chosen: Set<string>[] = [];
  for (let head = queue.shift(); head; head = queue.shift()) {
    const { line } = head;
    if (head.compared === 0) head.terms = termsOfLine(line.text, forms);
    for (const terms of chosen.slice(head.compared)) {
      head.score = Math.min(head.score, line.score * (1 - diversity * overlap(head.terms, terms) ** 2));
    }
    head.compared = chosen.length;
    const { score, terms } = head;
    const place = queue.findIndex((other) => other.score <= score);
    if (place !== 0 && queue.length > 0) queue.splice(place < 0 ? queue.length : place, 0, head);
    else {
      chosen.push(terms);
      yield { ...line, score, terms };
    }
  }
}

/**
 * Puts the newest of near-equal lines first, so that a new address comes before an old one. The scores stay in
 * descending order.
 */
function newestFirst(lines: Ranked[], queryTerms: Set<string>): Ranked[] {
  const [best] = lines;
  if (!best || best.day === null) return lines;
  const matched = [...queryTerms].filter((term) => best.terms.has(term));
  const isEqual = ({ day, score, terms }: Ranked) =>
    day !== null &&
    score >= best.score * NEAR_EQUAL &&
    matched.length > 0 &&
    matched.every((term) => terms.has(term));
  const equals = lines.filter(isEqual).sort((a, b) => (b.day ?? 0) - (a.day ?? 0));
  const isNearEqual = equals[0]?.day !== equals.at(-1)?.day;
  return lines.map((line) =>
    isEqual(line) ? { ...(equals.shift() ?? line), score: line.score, isNearEqual } : line,
  );
}
