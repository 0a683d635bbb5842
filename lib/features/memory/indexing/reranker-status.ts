import type { Payer } from '../../../core/budget/fixed-price.ts';
import { meteredReranker } from '../../../core/budget/reranking.ts';
import { unlessAborted } from '../../../platform/clock.ts';
import type { EmbedderState } from '../../../platform/embedder.ts';
import { messageOf } from '../../../platform/fault.ts';
import type { Reranker } from '../../../platform/reranker.ts';

export type RerankerStatus = { id: string } & EmbedderState;

/** Loads the reranker and has it score one line, which a paid service charges for as a search. */
export async function triedReranker(
  reranker: Reranker,
  payer: Payer,
  signal: AbortSignal,
): Promise<RerankerStatus> {
  const { id } = reranker;
  try {
    await unlessAborted(signal, reranker.ready());
    await meteredReranker(reranker, payer).rerank('A test?', ['A test.'], { owner: payer.user.id, signal });
  } catch (error) {
    return { id, state: 'failed', problem: messageOf(error) };
  }
  const state = reranker.state();
  return signal.aborted && state.state === 'ready'
    ? { id, state: 'failed', problem: 'The reranker did not answer in time.' }
    : { id, ...state };
}
