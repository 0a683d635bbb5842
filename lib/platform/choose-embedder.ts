import { z } from 'zod';
import type { Embedder } from './embedder.ts';
import { type Environment, readEnvironment } from './environment.ts';
import { Fault } from './fault.ts';
import { openAiEmbedder } from './openai-embedder.ts';
import type { Secrets } from './platform.ts';

/** The embedder that the environment asks for. Each platform has one of its own, which is its default. */
export function chooseEmbedder(
  environment: Environment,
  secrets: Secrets,
  own: 'local' | 'bedrock',
  makeOwn: (model: string | undefined) => Embedder,
): Embedder | undefined {
  const Variables = z.object({
    WAKEFUL_EMBEDDINGS: z.enum([own, 'openai', 'off']).default(own),
    WAKEFUL_EMBEDDINGS_MODEL: z.string().optional(),
    WAKEFUL_EMBEDDINGS_URL: z.url().optional(),
  });
  const {
    WAKEFUL_EMBEDDINGS: kind,
    WAKEFUL_EMBEDDINGS_MODEL: model,
    WAKEFUL_EMBEDDINGS_URL: url,
  } = readEnvironment(Variables, environment);

  if (kind === 'off') return undefined;
  if (kind !== 'openai') return makeOwn(model);
  if (model && url) return openAiEmbedder(url, model, secrets);
  throw new Fault(
    'invalid_settings',
    'WAKEFUL_EMBEDDINGS=openai needs WAKEFUL_EMBEDDINGS_URL and WAKEFUL_EMBEDDINGS_MODEL.',
  );
}
