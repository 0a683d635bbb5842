import { request } from 'node:http';
import { text } from 'node:stream/consumers';

/** A timed request, by Node's plain client: `fetch` would add milliseconds of its own, on the server's two cores. */
export function timedPost(
  url: string,
  headers: Record<string, string>,
  json: object,
): Promise<{ ms: number; answer: string }> {
  const started = performance.now();
  return new Promise((resolve, reject) => {
    request(
      url,
      { method: 'POST', headers: { ...headers, 'content-type': 'application/json' } },
      (response) =>
        text(response).then((answer) => resolve({ ms: performance.now() - started, answer }), reject),
    )
      .on('error', reject)
      .end(JSON.stringify(json));
  });
}
