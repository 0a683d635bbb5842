import { MINUTE } from '../clock.ts';
import { type Embedder, profileOf, toUnitVector } from '../embedder.ts';
import type { Environment } from '../environment.ts';
import { onnxModel } from './onnx-model.ts';

const DEFAULT_MODEL = 'Xenova/all-MiniLM-L6-v2';

/** An ONNX sentence model on this machine. */
export function onnxEmbedder(
  chosen: string | undefined,
  environment: Environment,
  report?: (line: string) => void,
): Embedder {
  const model = chosen ?? DEFAULT_MODEL;
  const profile = profileOf(model);
  const { run, ...lifecycle } = onnxModel(
    {
      model,
      weights: ['onnx/model_quantized.onnx', 'onnx/model.onnx'],
      purpose: 'embedding',
      output: profile.pooling,
      without: 'Search uses keywords only.',
      retryMs: () => MINUTE,
    },
    environment,
    report,
  );

  return {
    ...lifecycle,
    id: `local:${model}`,
    profile,
    async embed(texts, use, signal) {
      const vectors: Float32Array[] = [];
      // Each text takes its own turn, so a query waits for one passage and not for a batch.
      for (const text of texts) {
        signal.throwIfAborted();
        vectors.push(toUnitVector(await run([profile.prefix[use] + text])));
      }
      return vectors;
    },
  };
}
