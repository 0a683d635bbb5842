import { json } from 'node:stream/consumers';
import { vectorOf } from './bag-of-words.ts';
import { serve } from './loopback.ts';
import { squeezed } from './squeezed.ts';

/** An OpenAI-compatible endpoint. `env` points the product at it. With a `band`, all its cosines lie in that. */
export async function startEmbeddings() {
  const endpoint = { texts: [], failing: false, hold: undefined, band: undefined };
  const url = await serve(async (request, response) => {
    const { input, model, input_type } = await json(request);
    endpoint.asked = true;
    await endpoint.hold;
    if (endpoint.failing || request.url !== '/v1/embeddings') return response.writeHead(503).end('Down');
    endpoint.texts.push(...input);
    const data = input.map((text, index) => {
      const vector = vectorOf(text, model === 'wide' ? 384 : 256);
      // Voyage's clients say which side of a search a text is on.
      return {
        index,
        embedding: endpoint.band ? squeezed(vector, endpoint.band, input_type === 'query') : vector,
      };
    });
    response.end(JSON.stringify({ data: data.reverse() }));
  });
  return Object.assign(endpoint, {
    env: {
      WAKEFUL_EMBEDDINGS: 'openai',
      WAKEFUL_EMBEDDINGS_URL: `${url}/v1`,
      WAKEFUL_EMBEDDINGS_MODEL: 'bag',
    },
  });
}
