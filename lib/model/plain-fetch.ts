import { request as httpRequest, type IncomingMessage } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { text } from 'node:stream/consumers';
import { SECOND } from '../platform/clock.ts';

/** A connection that takes nothing of the request for this long is given up. */
const CONNECT_MS = 10 * SECOND;

/**
 * The part of `fetch` that the SDK needs to post JSON and read events, on Node's plain client. `fetch` and its web
 * streams would take a tenth of a turn. Any other request, and one that is redirected, is left to `fetch`.
 */
export const plainFetch: typeof fetch = async (url, init) => {
  if (typeof url !== 'string' || typeof init?.body !== 'string') return fetch(url, init);
  const answer = await send(url, init, init.body);
  const { statusCode: status = 500 } = answer;
  if (status >= 300 && status < 400) {
    answer.resume();
    return fetch(url, init);
  }

  const headers = Object.entries(answer.headers).map(([name, value]): [string, string] => [
    name,
    String(value),
  ]);
  if (!answer.headers['content-type']?.includes('text/event-stream') || status !== 200)
    return new Response((await text(answer)) || null, { status, headers });
  // The SDK reads events from any async iterable.
  return Object.defineProperty(new Response(null, { status, headers }), 'body', { value: answer });
};

function send(
  url: string,
  { method, headers: given, signal }: RequestInit,
  body: string,
): Promise<IncomingMessage> {
  const headers = {
    ...Object.fromEntries(given instanceof Headers ? given : new Headers(given)),
    'accept-encoding': 'identity',
  };
  return new Promise((resolve, reject) => {
    const options = { method, headers, signal: signal ?? undefined, timeout: CONNECT_MS };
    const request = (url.startsWith('https:') ? httpsRequest : httpRequest)(url, options, resolve);
    request.on('timeout', () => {
      if (!request.writableFinished) request.destroy(new Error('The connection timed out.'));
    });
    // As bytes, the body is not joined to the headers, which would be a copy of all of it.
    request.on('error', reject).end(Buffer.from(body));
  });
}
