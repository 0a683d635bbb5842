import { chooseEmbedder } from '../choose-embedder.ts';
import { chooseReranker } from '../choose-reranker.ts';
import type { Environment } from '../environment.ts';
import type { Platform, Secrets } from '../platform.ts';
import { onnxEmbedder } from './onnx-embedder.ts';
import { onnxReranker } from './onnx-reranker.ts';

/** The models that search uses on this machine. */
export function localModels(
  environment: Environment,
  secrets: Secrets,
  report?: (line: string) => void,
): Pick<Platform, 'embedder' | 'reranker'> {
  return {
    embedder: chooseEmbedder(environment, secrets, 'local', (model) =>
      onnxEmbedder(model, environment, report),
    ),
    reranker: chooseReranker(environment, secrets, 'local', ({ model }) =>
      onnxReranker(model, environment, report),
    ),
  };
}
