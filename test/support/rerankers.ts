import { json } from 'node:stream/consumers';
import { serve } from './loopback.ts';

const wordsOf = (text) => text.toLowerCase().match(/\p{Script=Han}|[\p{L}\p{N}]{4,}/gu) ?? [];

/** The share of the query's longer words that the text has. */
export function overlap(query, text) {
  const asked = wordsOf(query);
  return asked.filter((word) => wordsOf(text).includes(word)).length / Math.max(1, asked.length);
}

/** Cohere's answer: the best first. */
export function reranked({ query, documents }, score = overlap) {
  const results = documents.map((text, index) => ({ index, relevance_score: score(query, text) }));
  return { results: results.sort((a, b) => b.relevance_score - a.relevance_score) };
}

/**
 * A `/rerank` endpoint. `env` points the product at it. A test may set `score`, `failing`, or `hold` (a promise
 * that each answer waits for). A model whose name has "english" in it is taken to know no other language.
 */
export async function startReranker(score = overlap, model = 'overlap') {
  const endpoint = { calls: [], score, failing: false, hold: undefined };
  const url = await serve(async (request, response) => {
    const body = await json(request);
    endpoint.calls.push({ ...body, authorization: request.headers.authorization });
    await endpoint.hold;
    if (endpoint.failing || request.url !== '/v1/rerank') return response.writeHead(503).end('Down');
    response.end(JSON.stringify(reranked(body, endpoint.score)));
  });
  return Object.assign(endpoint, {
    env: { WAKEFUL_RERANK: 'endpoint', WAKEFUL_RERANK_URL: `${url}/v1`, WAKEFUL_RERANK_MODEL: model },
  });
}
