import type { Payer } from '../../../core/budget/fixed-price.ts';
import { meteredReranker } from '../../../core/budget/reranking.ts';
import { messageOf } from '../../../platform/fault.ts';
import { knows, type Reranker, type Scores } from '../../../platform/reranker.ts';
import { ports } from '../../../platform/user-scope.ts';
import { withoutCredentials } from '../../../text/credentials.ts';
import type { IndexView } from '../indexing/index-state.ts';
import { switchesOf } from '../switches.ts';
import { fused } from './fusion.ts';
import type { Ranked } from './ranking.ts';

/** How many of the search's first lines are scored. */
const RERANKED_LINES = 64;

/** Recall scores this many first, and stops if none bears on the message. Most messages need no notes. */
const FIRST_LINES = 16;

/**
 * Rerankers score on scales of their own. So each query is also scored against its own text, and against these,
 * which bear on nothing that a person would ask. A line's fit is its place between the two.
 */
const DECOYS = [
  'The lower shelf of the third cabinet holds grey felt and some brass washers.',
  'Lichen spreads slowly over the north face of weathered basalt.',
];

/** In logits. If the query's own text is not this far above the decoys, the usual span stands in. */
const LEAST_SPAN = 0.5;
const USUAL_SPAN = 5;

/** A score of exactly 0 or 1 has no logit. */
const EDGE = 1e-6;

/** The reranker is sure that the line answers the query. */
export const isAnswer = ({ fit = 0 }: Ranked) => fit >= 0.5;

/** The reranker tells the line apart from unrelated text. */
export const isPlausible = ({ fit = 0 }: Ranked) => fit >= 0.11;

/** The reranker, if there is one that knows the query's language. An agent's `vectors` switch covers it too. */
export function rerankerFor({ agent }: IndexView, payer: Payer, query: string): Reranker | undefined {
  const reranker = switchesOf(agent).vectors ? ports.reranker(payer.user) : undefined;
  return reranker && knows(reranker.profile, query) ? meteredReranker(reranker, payer) : undefined;
}

export interface Reranking {
  reranker: Reranker | undefined;
  query: string;
  owner: string;
  /** On an abort, the scores made so far are used. */
  signal: AbortSignal;
  /** If none of the first lines passes this, only they are returned. */
  isPromising?(line: Ranked): boolean;
}

/** Fuses the reranker's order with the search's. Without scores the order stays, and `fault` has any cause. */
export async function reranked(
  ranked: Iterable<Ranked>,
  request: Reranking,
): Promise<{ lines: Iterable<Ranked>; fault?: string }> {
  const { reranker } = request;
  if (!reranker) return { lines: ranked };
  const rest = ranked[Symbol.iterator]();
  const head: Ranked[] = [];
  for (let next = rest.next(); !next.done; next = rest.next()) {
    if (head.push(next.value) === RERANKED_LINES) break;
  }
  if (head.length === 0) return { lines: head };
  try {
    const scored = await withFits(head, reranker, request);
    return { lines: scored.length < head.length ? scored : chained(fused(scored), rest) };
  } catch (error) {
    return { lines: chained(head, rest), fault: messageOf(error) };
  }
}

async function withFits(
  lines: Ranked[],
  reranker: Reranker,
  { query: typed, owner, signal, isPromising }: Reranking,
): Promise<Ranked[]> {
  // A query may hold credentials, and so may an index that an earlier release built.
  const query = withoutCredentials(typed);
  const texts = lines.map(({ text }) => withoutCredentials(text));
  const score = (some: string[]) => reranker.rerank(query, some, { owner, signal });
  // A paid service charges by the call, however few the lines.
  const cut = isPromising && reranker.usdPerSearch === 0 ? FIRST_LINES : lines.length;

  const [own, ...others] = await score([query, ...DECOYS, ...texts.slice(0, cut)]);
  const fitOf = scaleBetween(others.splice(0, DECOYS.length), own);
  const fitted = (some: Ranked[], scores: Scores) =>
    some.map((line, at) => ({ ...line, fit: fitOf(scores[at]) }));
  const first = fitted(lines.slice(0, cut), others);
  const isJudged = first.some(({ fit }) => fit !== undefined);
  if (lines.length <= cut || (isPromising && isJudged && !first.some(isPromising))) return first;
  return [...first, ...fitted(lines.slice(cut), await score(texts.slice(cut)))];
}

function scaleBetween(
  decoys: Scores,
  own: number | undefined,
): (score: number | undefined) => number | undefined {
  // The lesser is taken, in case a query is about one of them after all.
  const floor = Math.min(...decoys.flatMap((score) => (score === undefined ? [] : logit(score))));
  if (!Number.isFinite(floor)) return () => undefined;
  const rise = own === undefined ? 0 : logit(own) - floor;
  const span = rise >= LEAST_SPAN ? rise : USUAL_SPAN;
  return (score) => (score === undefined ? undefined : (logit(score) - floor) / span);
}

function logit(score: number): number {
  const share = Math.min(1 - EDGE, Math.max(EDGE, score));
  return Math.log(share / (1 - share));
}

function* chained(first: Ranked[], rest: Iterator<Ranked>): Generator<Ranked> {
  yield* first;
  for (let next = rest.next(); !next.done; next = rest.next()) yield next.value;
}
