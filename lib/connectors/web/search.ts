import { z } from 'zod';
import { SECOND, withDeadline } from '../../platform/clock.ts';
import { Fault } from '../../platform/fault.ts';
import type { Settings } from '../../runs/settings.ts';
import { readUpTo, whyUnreachable } from '../bounded.ts';

const COUNT = 8;
const SNIPPET_CHARS = 500;
const MAX_MS = 15 * SECOND;
const MAX_BYTES = 2 * 1024 * 1024;

export interface Hit {
  title: string;
  url: string;
  snippet: string;
}

const text = z
  .string()
  .nullish()
  .transform((value) => value ?? '');

interface Provider {
  url: string;
  request(url: string, query: string, key: string): [string, RequestInit];
  answer: z.ZodType<Hit[]>;
}

const PROVIDERS: Record<'brave' | 'exa', Provider> = {
  brave: {
    url: 'https://api.search.brave.com/res/v1/web/search',
    request: (url, q, key) => [
      `${url}?${new URLSearchParams({ q, count: String(COUNT), text_decorations: 'false' })}`,
      { headers: { accept: 'application/json', 'x-subscription-token': key } },
    ],
    // With no results there is no `web`.
    answer: z
      .object({
        web: z
          .object({ results: z.array(z.object({ title: text, url: z.string(), description: text })) })
          .nullish(),
      })
      .transform(({ web }) =>
        (web?.results ?? []).map(({ description, ...hit }) => ({ ...hit, snippet: description })),
      ),
  },
  exa: {
    url: 'https://api.exa.ai/search',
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
      .object({ results: z.array(z.object({ title: text, url: z.string(), text })) })
      .transform(({ results }) => results.map(({ text: snippet, ...hit }) => ({ ...hit, snippet }))),
  },
};

/** The provider's address is the operator's, so it does not pass the address guard. */
export function search(
  { provider: name = 'brave', url }: Settings['search'],
  key: string,
  query: string,
  shift: AbortSignal,
): Promise<Hit[]> {
  const provider = PROVIDERS[name];
  const [target, init] = provider.request(url ?? provider.url, query, key);
  return withDeadline(shift, MAX_MS, async (signal) => {
    try {
      const response = await fetch(target, { ...init, signal, redirect: 'error' });
      const { bytes } = await readUpTo(response.body, MAX_BYTES);
      if (!response.ok)
        throw new Error(
          `it answered ${response.status}${[401, 403, 422].includes(response.status) ? ', so its key may be wrong' : ''}`,
        );
      return provider.answer.parse(JSON.parse(bytes.toString())).slice(0, COUNT);
    } catch (error) {
      const cause =
        error instanceof z.ZodError || error instanceof SyntaxError
          ? 'its answer could not be read'
          : whyUnreachable(error);
      throw new Fault('connector_failed', `The search through ${name} failed: ${cause}.`);
    }
  });
}
