import { z } from 'zod';
import { unlessAborted } from './clock.ts';
import { type Reranker, rerankerProfileOf, squash, withinLimits } from './reranker.ts';

const Results = z.array(
  z.union([
    z.object({ index: z.number(), score: z.number() }),
    z
      .object({ index: z.number(), relevance_score: z.number() })
      .transform(({ index, relevance_score }) => ({ index, score: relevance_score })),
  ]),
);

/** Most services name the list `results`. Voyage names it `data`, and TEI gives it bare. */
const Answer = z.union([
  z.object({ results: Results }).transform(({ results }) => results),
  z.object({ data: Results }).transform(({ data }) => data),
  Results,
]);

/** A reranker behind a network call, which has nothing to load. `request` returns the service's JSON. */
export function remoteReranker(
  id: string,
  model: string,
  request: (query: string, texts: string[], signal: AbortSignal) => Promise<unknown>,
): Reranker {
  const profile = rerankerProfileOf(model);
  // Some servers, such as llama.cpp, give logits. One score outside 0 to 1 shows that all of them are.
  let givesLogits = false;

  const rerank = withinLimits(profile, async (query, texts, { signal }) => {
    const json = await unlessAborted(signal, request(query, texts, signal));
    if (signal.aborted) return [];
    const { data: results } = Answer.safeParse(json);
    if (!results?.length) throw new Error('The reranker gave no scores.');

    givesLogits ||= results.some(({ score }) => score < 0 || score > 1);
    const scores = new Map(results.map(({ index, score }) => [index, givesLogits ? squash(score) : score]));
    return texts.map((_, index) => scores.get(index));
  });
  return { id, profile, state: () => ({ state: 'ready' }), ready: async () => undefined, rerank };
}
