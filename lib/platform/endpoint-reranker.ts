import { isOnThisMachine } from './addresses.ts';
import type { Secret, Secrets } from './platform.ts';
import { remoteReranker, USUAL_USD } from './remote-reranker.ts';
import type { Reranker } from './reranker.ts';

const API_KEY: Secret = { variable: 'WAKEFUL_RERANK_API_KEY', idVariable: 'WAKEFUL_RERANK_KEY_SECRET' };

/** A reranker for an endpoint that speaks Cohere's rerank API, or TEI's. `url` ends before `/rerank`. */
export function endpointReranker(
  { url, model, usd = isOnThisMachine(url) ? 0 : USUAL_USD }: { url: string; model: string; usd?: number },
  secrets: Secrets,
): Reranker {
  let field: 'documents' | 'texts' = 'documents';
  return remoteReranker({ id: `endpoint:${model}`, model, usd }, async (query, texts, signal) => {
    const key = await secrets.get(API_KEY);
    const ask = (as: typeof field) =>
      fetch(`${url.replace(/\/(rerank\/?)?$/, '')}/rerank`, {
        method: 'POST',
        headers: { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key}` }) },
        body: JSON.stringify({ model, query, [as]: texts }),
        signal,
      }).catch((cause: unknown) => {
        throw new Error('The rerank endpoint did not answer.', { cause });
      });

    let response = await ask(field);
    // TEI calls the documents `texts`, and refuses a body without them as unprocessable.
    if (response.status === 422 && field === 'documents') {
      await response.body?.cancel();
      response = await ask('texts');
      if (response.ok) field = 'texts';
    }
    const answer = await response.json().catch(() => undefined);
    if (response.ok) return answer;
    throw new Error(`The rerank endpoint answered ${response.status}.`);
  });
}
