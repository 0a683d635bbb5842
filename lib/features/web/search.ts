import { z } from 'zod';
import { readUpTo, whyUnreachable } from '../../platform/bounded-response.ts';
import { pause, SECOND, withDeadline } from '../../platform/clock.ts';
import { Fault } from '../../platform/fault.ts';
import { retryAfterMs } from '../../platform/retry-after.ts';
import type { SearchSettings } from './settings.ts';

const COUNT = 8;
const SNIPPET_CHARS = 500;
const MAX_MS = 15 * SECOND;
const MAX_BYTES = 2 * 1024 * 1024;

/** All users share one key, and a plan may allow as little as one search a second. */
const MAX_TRIES = 3;
const MAX_WAIT_MS = 4 * SECOND;

const HINTS: Record<number, string> = {
  401: ', so its key may be wrong',
  402: ', so its account is out of credit',
  403: ', so its key may be wrong',
  422: ', so its key may be wrong',
  429: ', so its limit on searches is reached',
};

export interface Hit {
  title: string;
  url: string;
  snippet: string;
}

const text = z
  .string()
  .nullish()
  .transform((value) => value ?? '');

/** Only the results that will be shown are checked, however many the provider sends. */
const firstOf = <Result>(result: z.ZodType<Result>) =>
  z.preprocess((all) => (Array.isArray(all) ? all.slice(0, COUNT) : all), z.array(result));

interface Provider {
  url: string;
  maxWords: number;
  request(url: string, query: string, key: string): [string, RequestInit];
  answer: z.ZodType<Hit[]>;
}

const PROVIDERS: Record<'brave' | 'exa', Provider> = {
  brave: {
    url: 'https://api.search.brave.com/res/v1/web/search',
    maxWords: 50,
    request: (url, q, key) => [
      `${url}?${new URLSearchParams({ q, count: String(COUNT), text_decorations: 'false' })}`,
      { headers: { accept: 'application/json', 'x-subscription-token': key } },
    ],
    // When there are no results, Brave's answer has no `web` field.
    answer: z
      .object({
        web: z
          .object({ results: firstOf(z.object({ title: text, url: z.string(), description: text })) })
          .nullish(),
      })
      .transform(({ web }) =>
        (web?.results ?? []).map(({ description, ...hit }) => ({ ...hit, snippet: description })),
      ),
  },
  exa: {
    url: 'https://api.exa.ai/search',
    maxWords: Number.POSITIVE_INFINITY,
    request: (url, query, key) => [
      url,
      {
        method: 'POST',
        headers: { 'content-type': 'application/json', 'x-api-key': key },
        body: JSON.stringify({
          query,
          numResults: COUNT,
          contents: { text: { maxCharacters: SNIPPET_CHARS } },
        }),
      },
    ],
    answer: z
      .object({ results: firstOf(z.object({ title: text, url: z.string(), text })) })
      .transform(({ results }) => results.map(({ text: snippet, ...hit }) => ({ ...hit, snippet }))),
  },
};

/** The provider's address is the operator's, so it does not pass the address guard. */
export function search(
  { provider: name = 'brave', url }: SearchSettings,
  key: string,
  query: string,
  deadline: AbortSignal,
): Promise<Hit[]> {
  const provider = PROVIDERS[name];
  const [target, init] = provider.request(url ?? provider.url, query, key);
  return withDeadline(deadline, MAX_MS, async (signal) => {
    try {
      if (query.split(/\s+/).length > provider.maxWords)
        throw new Error(`a query may have ${provider.maxWords} words at most`);

      const response = await fetchPatiently(target, init, signal);
      const { bytes } = await readUpTo(response.body, MAX_BYTES);
      if (!response.ok) throw new Error(`it answered ${response.status}${HINTS[response.status] ?? ''}`);
      return provider.answer.parse(JSON.parse(bytes.toString()));
    } catch (error) {
      const cause =
        error instanceof z.ZodError || error instanceof SyntaxError
          ? 'its answer could not be read'
          : whyUnreachable(error);
      throw new Fault('connector_failed', `The search through ${name} failed: ${cause}.`);
    }
  });
}

/** Waits out a 429 that will soon pass. */
async function fetchPatiently(target: string, init: RequestInit, signal: AbortSignal): Promise<Response> {
  for (let tries = 1; ; tries++) {
    const response = await fetch(target, { ...init, signal, redirect: 'error' });
    if (response.status !== 429 || tries === MAX_TRIES) return response;

    const waitMs = waitAskedBy(response.headers);
    if (waitMs > MAX_WAIT_MS) return response;
    await response.body?.cancel();
    await pause(waitMs, signal);
  }
}

/** Brave lists what is left of each of its limits, such as the second's and the month's, and when each resets. */
function waitAskedBy(headers: Headers): number {
  const listed = (name: string) => headers.get(`x-ratelimit-${name}`)?.split(',').map(Number) ?? [];
  const [limits, left] = [listed('limit'), listed('remaining')];
  // A limit of 0 is one that the plan does not have.
  const resets = listed('reset').filter(
    (seconds, index) => seconds > 0 && left[index] === 0 && limits[index] !== 0,
  );
  return Math.max(
    SECOND,
    retryAfterMs(headers, Date.now()) ?? 0,
    ...resets.map((seconds) => seconds * SECOND),
  );
}
