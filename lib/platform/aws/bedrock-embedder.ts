import pMap from 'p-map';
import { z } from 'zod';
import { type Embedder, remoteEmbedder } from '../embedder.ts';
import { modelInvoker } from './invoke-model.ts';

export const DEFAULT_BEDROCK_MODEL = 'amazon.titan-embed-text-v2:0';

/** This is half of Titan's largest vector size, which halves the index copy that a cold function fetches. */
const DIMENSIONS = 512;
const TITAN_CONCURRENCY = 8;

const Vectors = z.array(z.array(z.number()));
const TitanAnswer = z.object({ embedding: z.array(z.number()) });
const CohereAnswer = z.object({
  embeddings: z.union([Vectors, z.object({ float: Vectors }).transform(({ float }) => float)]),
});

/** An embedder for Titan Text Embeddings V2 or Cohere Embed v4. */
export function bedrockEmbedder(modelId = DEFAULT_BEDROCK_MODEL): Embedder {
  const invoke = modelInvoker(modelId, 'embed');
  return remoteEmbedder(`bedrock:${modelId}`, modelId, async (texts, use, signal) => {
    if (modelId.includes('cohere')) {
      const input_type = use === 'query' ? 'search_query' : 'search_document';
      const body = { texts, input_type, embedding_types: ['float'], output_dimension: DIMENSIONS };
      return CohereAnswer.parse(await invoke(body, signal)).embeddings;
    }
    // Titan takes one text a call.
    const embed = async (inputText: string) =>
      TitanAnswer.parse(await invoke({ inputText, dimensions: DIMENSIONS }, signal)).embedding;
    return pMap(texts, embed, { concurrency: TITAN_CONCURRENCY });
  });
}
