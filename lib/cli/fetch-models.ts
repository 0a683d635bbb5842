import type { Environment } from '../platform/environment.ts';
import { localModels } from '../platform/local/local-models.ts';

/** Fetches what the server would fetch on first use, and loads each model once to prove it. It needs no server. */
export async function fetchModels(environment: Environment): Promise<void> {
  const { embedder, reranker } = localModels(environment, { get: async () => undefined }, console.error);
  const models = [
    { model: embedder, variable: 'WAKEFUL_EMBEDDINGS' },
    { model: reranker, variable: 'WAKEFUL_RERANK' },
  ].flatMap(({ model, variable }) => (model?.id.startsWith('local:') ? { model, variable } : []));
  if (models.length === 0) console.log('No local model is in use, so there is nothing to fetch.');

  for (const { model, variable } of models) {
    try {
      await model.ready();
      console.log(`${model.id} is ready.`);
    } catch {
      // The model has reported the cause.
      console.error(`Try again later, or set ${variable}=off to do without it.`);
      process.exitCode = 1;
    }
    await model.close?.();
  }
}
