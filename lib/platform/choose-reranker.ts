import { z } from 'zod';
import { endpointReranker } from './endpoint-reranker.ts';
import { type Environment, readEnvironment } from './environment.ts';
import { Fault } from './fault.ts';
import type { Secrets } from './platform.ts';
import type { Reranker } from './reranker.ts';

export interface RerankerChoice {
  model?: string;
  /** The price of one search. */
  usd?: number;
  region?: string;
}

/** The reranker that the environment asks for. Each platform has one of its own. */
export function chooseReranker(
  environment: Environment,
  secrets: Secrets,
  own: 'local' | 'bedrock',
  makeOwn: (choice: RerankerChoice) => Reranker,
): Reranker | undefined {
  const Variables = z.object({
    WAKEFUL_EMBEDDINGS: z.string().default(own),
    WAKEFUL_RERANK: z.enum([own, 'endpoint', 'off']).optional(),
    WAKEFUL_RERANK_MODEL: z.string().optional(),
    WAKEFUL_RERANK_URL: z.url().optional(),
    WAKEFUL_RERANK_USD: z.coerce.number().nonnegative().optional(),
    WAKEFUL_RERANK_REGION: z.string().optional(),
  });
  const {
    WAKEFUL_EMBEDDINGS: embedder,
    // Nothing is paid for unasked, and an operator who runs no embedding model here is not given another model.
    WAKEFUL_RERANK: kind = embedder === 'local' ? 'local' : 'off',
    WAKEFUL_RERANK_MODEL: model,
    WAKEFUL_RERANK_URL: url,
    WAKEFUL_RERANK_USD: usd,
    WAKEFUL_RERANK_REGION: region,
  } = readEnvironment(Variables, environment);

  if (kind === 'off') return undefined;
  if (kind !== 'endpoint') return makeOwn({ model, usd, region });
  if (model && url) return endpointReranker({ url, model, usd }, secrets);
  throw new Fault(
    'invalid_settings',
    'WAKEFUL_RERANK=endpoint needs WAKEFUL_RERANK_URL and WAKEFUL_RERANK_MODEL.',
  );
}
