import { neighbourId } from '../indexing/rows.ts';
import type { Ranked } from './ranking.ts';

/** In reciprocal rank fusion, a larger number gives the first few places less of a lead. */
const RANK_OFFSET = 10;

/** The reranker's share of a line's place. It reads a line alone, and the search knows its date and context. */
const RERANKER_SHARE = 0.4;

/** The shares of its fit that a line lends to the next and to the one before. "Yes, on Friday" says nothing alone. */
const LENT_ON = 0.8;
const LENT_BACK = 0.6;

/**
 * Orders lines by the search's ranks and the reranker's. A line that was not scored keeps its place,
 * near equals stay newest first, and the scores stay in descending order.
 */
export function fused(lines: Ranked[]): Ranked[] {
  const scored = lines.filter(({ fit }) => fit !== undefined);
  const least = Math.min(...scored.map(({ fit = 0 }) => fit));
  const fits = new Map(scored.map(({ id, fit = 0 }) => [id, fit - least]));
  const fitAt = (line: Ranked, offset: number) => fits.get(neighbourId(line, offset)) ?? 0;
  const merits = scored.map((line) =>
    Math.max(fitAt(line, 0), LENT_ON * fitAt(line, -1), LENT_BACK * fitAt(line, 1)),
  );
  const order = scored
    .map((line, place) => {
      const ahead = merits.filter((merit) => merit > (merits[place] ?? 0)).length;
      const weight = (1 - RERANKER_SHARE) / (RANK_OFFSET + place) + RERANKER_SHARE / (RANK_OFFSET + ahead);
      return { line, weight };
    })
    .sort((a, b) => b.weight - a.weight)
    .map(({ line }) => line);

  const newestFirst = lines.filter(({ isNearEqual }) => isNearEqual);
  return lines.map((line) => {
    const next = line.fit === undefined ? line : (order.shift() ?? line);
    return { ...(next.isNearEqual ? (newestFirst.shift() ?? next) : next), score: line.score };
  });
}
