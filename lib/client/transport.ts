import { ApiError, isPassing, Unreachable } from './errors.ts';
import type { Call, Route } from './types.ts';

export interface ClientOptions {
  /** The API's base URL, including any gateway stage. A function is called for each request. */
  url: string | (() => string);
  /**
   * The bearer token. A function is called for each request, and once more with a token that was refused, so
   * that it can renew the token.
   */
  token?: string | ((refused?: string) => string | undefined | Promise<string | undefined>);
  fetch?: typeof fetch;
  /** The delay before each retry. The length of the list is the number of retries. */
  retryDelaysMs?: number[];
}

const MAX_WAIT_MS = 60_000;
const BASE_TIMEOUT_MS = 120_000;
const SLOWEST_BYTES_PER_MS = 20;

const IDEMPOTENCY_KEY_ROUTES: Route[] = [
  'POST /v1/agents/{agent}/messages',
  'POST /v1/agents/{agent}/tasks',
  'POST /v1/agents/{agent}/schedules',
];

/** POST routes that need no idempotency key: they have their effect once, however often they are sent. */
const REPEATABLE =
  /\/(import\/\w+|uploads|approvals\/\{id\}|devices|cancel|apply|undo|reindex|refresh|doctor|sentinels|pairings|reopen|inbox\/read|trust\/files)$/;

/** Sends a request until it is answered, as far as that is safe. */
export async function send(options: ClientOptions, route: Route, call: Call): Promise<Response> {
  const { token: source, retryDelaysMs = [250, 1000, 2000] } = options;
  const isKeyed = IDEMPOTENCY_KEY_ROUTES.includes(route);
  const isRepeatable = isKeyed || !route.startsWith('POST') || REPEATABLE.test(route);
  const keyed = isKeyed
    ? { ...call, headers: { 'idempotency-key': newKey(), ...Object.fromEntries(pairsOf(call.headers)) } }
    : call;

  let token = typeof source === 'function' ? await source() : source;
  for (let retries = 0, isRenewed = false; ; ) {
    try {
      return await attempt(options, route, keyed, token);
    } catch (error) {
      const refusal = error instanceof ApiError ? error : undefined;
      if (refusal?.status === 401 && typeof source === 'function' && !isRenewed) {
        [token, isRenewed] = [await source(token), true];
        if (token) continue;
      }

      const delayMs = retryDelaysMs[retries++];
      // Only a 429 proves that nothing was done.
      if (delayMs === undefined || !isPassing(error) || !(isRepeatable || refusal?.status === 429))
        throw error;
      await sleep(Math.min(MAX_WAIT_MS, Math.max(delayMs, refusal?.retryAfterMs ?? 0)), call.signal);
    }
  }
}

async function attempt(
  options: ClientOptions,
  route: Route,
  call: Call,
  token: string | undefined,
): Promise<Response> {
  const { json, body, signal } = call;
  const [method, template = ''] = route.split(' ');
  const base = (typeof options.url === 'function' ? options.url() : options.url).replace(/\/$/, '');
  const query = pairsOf(call.query).map(([name, value]) => `${name}=${encoded(value)}`);
  const url = base + pathOf(template, call) + (query.length > 0 ? `?${query.join('&')}` : '');
  const headers = Object.fromEntries(
    pairsOf({
      accept: 'application/json',
      authorization: token && `Bearer ${token.trim()}`,
      'content-type': json !== undefined ? 'application/json' : body && 'application/octet-stream',
      ...call.headers,
    }),
  );
  const payload =
    json === undefined ? (typeof body === 'object' ? new Uint8Array(body) : body) : JSON.stringify(json);

  // An event stream gets no deadline here, because `followRun` watches it for silence.
  const deadline =
    headers.accept === 'text/event-stream'
      ? undefined
      : abortedAfter(timeoutFor(call, payload?.length), signal);
  try {
    const response = await (options.fetch ?? fetch)(url, {
      method,
      headers,
      body: payload,
      signal: deadline?.signal ?? signal,
    });
    if (!response.ok) throw await ApiError.from(response);
    if (response.headers.get('content-type')?.includes('event-stream')) return response;

    // The body is read here, so that an answer which is cut off is asked for again.
    const bytes = await response.arrayBuffer();
    const text = async () => new TextDecoder().decode(bytes);
    return Object.assign(response, {
      arrayBuffer: async () => bytes,
      text,
      json: async () => JSON.parse(await text()),
    });
  } catch (cause) {
    if (cause instanceof ApiError || signal?.aborted) throw cause;
    throw new Unreachable(`No server answers at ${base}.`, { cause });
  } finally {
    deadline?.clear();
  }
}

/** Returns a request's timeout. Without one, a connection that a change of network left hanging would never fail. */
function timeoutFor({ query }: Call, bytes = 0): number {
  const waitSeconds = Number(Object.fromEntries(pairsOf(query)).wait ?? 0);
  return BASE_TIMEOUT_MS + waitSeconds * 1000 + bytes / SLOWEST_BYTES_PER_MS;
}

function abortedAfter(ms: number, parent: AbortSignal | undefined) {
  const controller = new AbortController();
  const abort = () => controller.abort(parent?.reason);
  const timer = setTimeout(abort, ms);
  if (parent?.aborted) abort();
  parent?.addEventListener('abort', abort);
  const clear = () => {
    clearTimeout(timer);
    parent?.removeEventListener('abort', abort);
  };
  return { signal: controller.signal, clear };
}

function pathOf(template: string, call: Call): string {
  const given = new Map(Object.entries(call));
  return template.replace(/\{(\w+)\}/g, (_, name: string) => {
    const value = String(given.get(name) ?? '');
    const parts = name === 'path' ? value.split('/') : [value];
    // A URL parser would resolve such segments, and the request would reach another route.
    if (parts.some((part) => ['', '.', '..'].includes(part)))
      throw new ApiError(
        400,
        'invalid_path',
        `The ${name} "${value}" is refused: a part of it is empty, "." or "..".`,
      );
    return parts.map(encoded).join('/');
  });
}

/** Half a surrogate pair cannot be encoded. */
const encoded = (text: string) => encodeURIComponent(text.replace(/[\ud800-\udfff]/gu, '\ufffd'));

function pairsOf(values: object = {}): [string, string][] {
  return Object.entries(values).flatMap(([name, value]): [string, string][] =>
    (value ?? '') === '' ? [] : [[name, String(value)]],
  );
}

/** Makes an idempotency key. It need only differ from the user's other keys, and React Native has no `crypto`. */
export function newKey(): string {
  return [Date.now(), Math.random() * 2 ** 52, Math.random() * 2 ** 52]
    .map((part) => Math.floor(part).toString(36))
    .join('-');
}

/** The sleep ends early if the signal aborts. */
export function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const done = () => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', done);
      resolve();
    };
    const timer = setTimeout(done, signal?.aborted ? 0 : ms);
    signal?.addEventListener('abort', done);
  });
}
