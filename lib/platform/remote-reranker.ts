import { z } from 'zod';
import { unlessAborted } from './clock.ts';
import type { EmbedderState } from './embedder.ts';
import { messageOf } from './fault.ts';
import { type Reranker, rerankerProfileOf, squash, withinLimits } from './reranker.ts';

/** The price of a search with Cohere Rerank 3.5. It stands for any price that the operator has not given. */
export const USUAL_USD = 0.002;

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

/**
 * A reranker behind a network call, which has nothing to load. `request` returns the service's JSON. The state is
 * that of this process's last call.
 */
export function remoteReranker(
  { id, model, usd }: { id: string; model: string; usd: number },
  request: (query: string, texts: string[], signal: AbortSignal) => Promise<unknown>,
): Reranker {
  const profile = rerankerProfileOf(model);
  let state: EmbedderState = { state: 'ready' };
  // Some servers, such as llama.cpp, give logits. One score outside 0 to 1 shows that all of them are.
  let givesLogits = false;

  const scoresIn = (json: unknown) => {
    const { data: results } = Answer.safeParse(json);
    if (!results?.length) throw new Error('The reranker gave no scores.');
    givesLogits ||= results.some(({ score }) => score < 0 || score > 1);
    state = { state: 'ready' };
    return new Map(results.map(({ index, score }) => [index, givesLogits ? squash(score) : score]));
  };

  const rerank = withinLimits(profile, async (query, texts, { signal }) => {
    try {
      const scores = await unlessAborted(signal, request(query, texts, signal).then(scoresIn));
      return texts.map((_, index) => scores?.get(index));
    } catch (error) {
      state = { state: 'failed', problem: messageOf(error) };
      throw error;
    }
  });
  return { id, profile, usdPerSearch: usd, state: () => state, ready: async () => undefined, rerank };
}
