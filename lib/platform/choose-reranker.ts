import { z } from 'zod';
import { endpointReranker } from './endpoint-reranker.ts';
import { type Environment, readEnvironment } from './environment.ts';
import { Fault } from './fault.ts';
import type { Secrets } from './platform.ts';
import type { Reranker } from './reranker.ts';

/** The reranker that the environment asks for. */
export function chooseReranker(
  environment: Environment,
  secrets: Secrets,
  own: 'local',
  makeOwn: (model: string | undefined) => Reranker,
): Reranker | undefined {
  const Variables = z.object({
    WAKEFUL_EMBEDDINGS: z.string().default(own),
    WAKEFUL_RERANK: z.enum([own, 'endpoint', 'off']).optional(),
    WAKEFUL_RERANK_MODEL: z.string().optional(),
    WAKEFUL_RERANK_URL: z.url().optional(),
  });
  const {
    WAKEFUL_RERANK_MODEL: model,
    WAKEFUL_RERANK_URL: url,
    ...chosen
  } = readEnvironment(Variables, environment);
  // An operator who runs no embedding model on this machine is not given another model unasked.
  const kind = chosen.WAKEFUL_RERANK ?? (chosen.WAKEFUL_EMBEDDINGS === 'local' ? 'local' : 'off');

  if (kind === 'off') return undefined;
  if (kind !== 'endpoint') return makeOwn(model);
  if (model && url) return endpointReranker(url, model, secrets);
  throw new Fault(
    'invalid_settings',
    'WAKEFUL_RERANK=endpoint needs WAKEFUL_RERANK_URL and WAKEFUL_RERANK_MODEL.',
  );
}
