import { createServer as createHttp2Server } from 'node:http2';
import { json } from 'node:stream/consumers';
import { crc32 } from 'node:zlib';
import { serve } from './loopback.ts';

const SYNONYMS = { automobile: 'car', vehicle: 'car', physician: 'doctor' };

/** Not a model: a bag of words in which a few words mean the same, so that a test can tell a vector's hit from a keyword's. */
export function vectorOf(text, width = 256) {
  const vector = Array(width).fill(0);
  for (const word of text.toLowerCase().match(/[\p{L}\d]{3,}/gu) ?? ['none'])
    vector[crc32(SYNONYMS[word] ?? word) % width] += 1;
  return vector;
}

/** An OpenAI-compatible endpoint. `env` points the product at it. */
export async function startEmbeddings() {
  const endpoint = { texts: [], failing: false, hold: undefined };
  const url = await serve(async (request, response) => {
    const { input, model } = await json(request);
    endpoint.asked = true;
    await endpoint.hold;
    if (endpoint.failing || request.url !== '/v1/embeddings') return response.writeHead(503).end('Down');
    endpoint.texts.push(...input);
    const data = input.map((text, index) => ({
      index,
      embedding: vectorOf(text, model === 'wide' ? 384 : 256),
    }));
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

/** Bedrock's InvokeModel, over HTTP/2 as its SDK client speaks it. */
export async function startBedrock() {
  const calls = [];
  const url = await serve(async (request, response) => {
    const body = await json(request);
    calls.push({ path: decodeURIComponent(request.url), ...body });
    const answer = body.texts
      ? { embeddings: { float: body.texts.map((text) => vectorOf(text, body.output_dimension)) } }
      : { embedding: vectorOf(body.inputText, body.dimensions) };
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(answer));
  }, createHttp2Server);
  return { url, calls };
}
