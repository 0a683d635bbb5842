import { z } from 'zod';
import { type Embedder, remoteEmbedder } from './embedder.ts';
import type { Secret, Secrets } from './platform.ts';

const API_KEY: Secret = {
  variable: 'WAKEFUL_EMBEDDINGS_API_KEY',
  idVariable: 'WAKEFUL_EMBEDDINGS_KEY_SECRET',
};

const Answer = z.object({ data: z.array(z.object({ index: z.number(), embedding: z.array(z.number()) })) });

/** An embedder for any endpoint that speaks OpenAI's embeddings API. `url` ends before `/embeddings`. */
export function openAiEmbedder(url: string, model: string, secrets: Secrets): Embedder {
  return remoteEmbedder(`openai:${model}`, model, async (input, use, signal) => {
    const key = await secrets.get(API_KEY);
    // Voyage wants to know which side of a search a text is on. Others refuse the field.
    const side = model.startsWith('voyage') ? { input_type: use === 'query' ? 'query' : 'document' } : {};
    const response = await fetch(`${url.replace(/\/(embeddings\/?)?$/, '')}/embeddings`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key}` }) },
      body: JSON.stringify({ model, input, ...side }),
      signal,
    }).catch((cause: unknown) => {
      throw new Error('The embeddings endpoint did not answer.', { cause });
    });

    const answer = Answer.safeParse(await response.json().catch(() => undefined));
    if (!answer.success)
      throw new Error(`The embeddings endpoint answered ${response.status}, with no vectors.`);
    return answer.data.data.sort((a, b) => a.index - b.index).map(({ embedding }) => embedding);
  });
}
