import type { RerankerChoice } from '../choose-reranker.ts';
import { remoteReranker, USUAL_USD } from '../remote-reranker.ts';
import type { Reranker } from '../reranker.ts';
import { modelInvoker } from './invoke-model.ts';

/** Of Bedrock's two rerankers, this one is offered in more regions. */
export const DEFAULT_BEDROCK_RERANKER = 'cohere.rerank-v3-5:0';

/** A reranker for Cohere Rerank 3.5 or Amazon Rerank 1.0. */
export function bedrockReranker({
  model = DEFAULT_BEDROCK_RERANKER,
  usd = USUAL_USD,
  region,
}: RerankerChoice): Reranker {
  const invoke = modelInvoker(model, 'rerank', region);
  const version = model.includes('cohere') ? { api_version: 2 } : {};
  return remoteReranker({ id: `bedrock:${model}`, model, usd }, (query, documents, signal) =>
    invoke({ query, documents, ...version }, signal),
  );
}
