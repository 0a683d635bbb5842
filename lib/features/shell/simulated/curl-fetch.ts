import { STATUS_CODES } from 'node:http';
import type { BashOptions } from 'just-bash/browser';
import type { Calls } from './calls.ts';

const MAX_REDIRECTS = 10;

/** The fetch behind the simulated `curl`. Each redirect is a request of its own, and is judged by itself. */
export function curlFetch(calls: Calls): NonNullable<BashOptions['fetch']> {
  return async (first, { method = 'GET', headers: given, body = '', followRedirects } = {}) => {
    let request = { method, url: first, headers: [...new Headers(given)], body: Buffer.from(body) };
    for (let redirects = 0; ; redirects++) {
      const answer = await calls.request(request);
      const { status } = answer;
      const headers = Object.fromEntries(new Headers(answer.headers));
      const location =
        followRedirects && status >= 300 && status < 400 && redirects < MAX_REDIRECTS && headers.location;
      if (!location)
        return {
          status,
          statusText: STATUS_CODES[status] ?? '',
          headers,
          body: answer.body,
          url: request.url,
        };
      const url = new URL(location, request.url).href;
      request =
        status === 307 || status === 308
          ? { ...request, url }
          : { ...request, url, method: 'GET', body: Buffer.alloc(0) };
    }
  };
}
