import { EventSourceParserStream } from 'eventsource-parser/stream';
import type { Page } from '../http/paging.ts';
import type { EventView } from '../http/routes/events.ts';
import type { UploadView } from '../http/routes/uploads.ts';
import type { RunView } from '../http/run-view.ts';
import { pause, SECOND } from '../platform/clock.ts';
import type { Environment } from '../platform/environment.ts';
import { randomId } from '../platform/ids.ts';
import { assertPath } from '../workspace/paths.ts';
import { LOCAL_USER, localToken, localUrl } from './home.ts';

const MAX_PAGE = 1000;
const RANGE_BYTES = 3 * 1024 * 1024;
const RETRY_DELAYS_MS = [SECOND / 4, SECOND, 2 * SECOND];

/** A run outlives its server, so a stream waits this many rounds of retries for one to come back. */
const STREAM_PATIENCE = 10;

/** The server answered, and said no. */
export class Refused extends Error {}

export interface Call {
  method?: string;
  json?: unknown;
  body?: Uint8Array<ArrayBuffer>;
  headers?: Record<string, string>;
}

/** The API, local or deployed. Every request that it makes is safe to repeat. */
export class Client {
  readonly #environment: Environment;

  constructor(environment: Environment) {
    this.#environment = environment;
  }

  async json<T>(path: string, call?: Call): Promise<T> {
    return JSON.parse(await (await this.request(path, call)).text());
  }

  /** For a route that answers with no body. */
  async call(path: string, call: Call): Promise<void> {
    await this.request(path, call);
  }

  /** Up to `limit` items, from as many pages as that takes. */
  async list<T>(path: string, query: Record<string, string>, limit: number): Promise<Page<T>> {
    const all: Page<T> = { items: [], nextCursor: null };
    do {
      const page = {
        limit: String(Math.min(MAX_PAGE, limit - all.items.length)),
        cursor: all.nextCursor ?? '',
      };
      const { items, nextCursor } = await this.json<Page<T>>(
        `${path}?${new URLSearchParams({ ...query, ...page })}`,
      );
      all.items.push(...items);
      all.nextCursor = nextCursor;
    } while (all.nextCursor && all.items.length < limit);
    return all;
  }

  /** Every item of a list, a page at a time. */
  async *each<T>(path: string): AsyncIterable<T> {
    for (let cursor: string | null = ''; cursor !== null; ) {
      const page: Page<T> = await this.json(`${path}?${new URLSearchParams({ cursor })}`);
      yield* page.items;
      cursor = page.nextCursor;
    }
  }

  /** Returns the upload's id. */
  async upload(bytes: Buffer): Promise<string> {
    const { id, parts, partBytes } = await this.json<UploadView>('/v1/uploads', {
      method: 'POST',
      json: { size: bytes.length },
    });
    for (let part = 0; part < parts; part++) {
      const body = new Uint8Array(bytes.subarray(part * partBytes, (part + 1) * partBytes));
      await this.call(`/v1/uploads/${id}/parts/${part}`, { method: 'PUT', body });
    }
    return id;
  }

  /** A file that is not empty, in ranges that fit any front. */
  async download(path: string): Promise<Buffer> {
    const parts: Buffer[] = [];
    for (let start = 0, size = 1; start < size; start += RANGE_BYTES) {
      const response = await this.request(path, {
        headers: { range: `bytes=${start}-${start + RANGE_BYTES - 1}` },
      });
      size = Number(response.headers.get('content-range')?.split('/')[1] ?? 0);
      parts.push(Buffer.from(await response.arrayBuffer()));
    }
    return Buffer.concat(parts);
  }

  send(agent: string, session: string, text: string): Promise<RunView> {
    const headers = { 'idempotency-key': randomId() };
    return this.json(`${agentPath(agent)}/messages`, { method: 'POST', json: { text, session }, headers });
  }

  /** Each event once, through any number of dropped connections. */
  async *events(runId: string): AsyncIterable<EventView> {
    let last = 0;
    for (let failures = 0; ; await pause(SECOND / 4)) {
      try {
        const headers = { accept: 'text/event-stream', 'last-event-id': String(last) };
        const { body } = await this.request(`/v1/runs/${runId}/events`, { headers });
        const messages = body
          ?.pipeThrough(new TextDecoderStream())
          .pipeThrough(new EventSourceParserStream());
        failures = 0;
        for await (const { data } of messages ?? []) {
          const event: EventView = JSON.parse(data);
          last = event.id;
          yield event;
          if (event.type === 'done') return;
        }
      } catch (error) {
        if (error instanceof Refused || ++failures === STREAM_PATIENCE) throw error;
      }
    }
  }

  async request(path: string, { method = 'GET', json, body, headers }: Call = {}): Promise<Response> {
    const environment = this.#environment;
    // A token signed here would mean nothing to another server, and should not be sent to one.
    if (!environment.WAKEFUL_TOKEN && !isLoopback(environment.WAKEFUL_URL || localUrl(environment))) {
      throw new Refused('Set WAKEFUL_TOKEN to sign in to the server at WAKEFUL_URL.');
    }
    const token = environment.WAKEFUL_TOKEN || (await localToken(environment, LOCAL_USER, 1));
    const init = {
      method,
      headers: {
        authorization: `Bearer ${token.trim()}`,
        'content-type': body ? 'application/octet-stream' : 'application/json',
        ...headers,
      },
      body: json === undefined ? body : JSON.stringify(json),
    };
    for (let attempt = 0; ; attempt++) {
      const base = (environment.WAKEFUL_URL || localUrl(environment)).replace(/\/$/, '');
      const response = await fetch(base + path, init).catch(() => undefined);
      if (response?.ok) return response;
      const delay = RETRY_DELAYS_MS[attempt];
      if (
        delay !== undefined &&
        response?.status === 429 &&
        (await response.clone().text()).includes('"rate_limited"')
      ) {
        await pause(Math.min(60, Number(response.headers.get('retry-after')) || 1) * SECOND);
        continue;
      }
      if (response && (delay === undefined || ![502, 503, 504].includes(response.status)))
        throw await refusalOf(response);
      if (delay === undefined) throw new Error(`No server answers at ${base}. Start one with \`npm start\`.`);
      await pause(delay);
    }
  }
}

export function agentPath(agent: string): string {
  return `/v1/agents/${encodeURIComponent(agent)}`;
}

/** A URL would resolve dot segments, and so name another route. */
export function encodePath(path: string): string {
  assertPath(path);
  return path.split('/').map(encodeURIComponent).join('/');
}

function isLoopback(url: string): boolean {
  if (!URL.canParse(url)) throw new Refused(`WAKEFUL_URL is not a URL: ${url}`);
  return ['127.0.0.1', 'localhost', '[::1]'].includes(new URL(url).hostname);
}

async function refusalOf(response: Response): Promise<Refused> {
  const isProblem = response.headers.get('content-type')?.includes('problem+json');
  const { detail }: { detail?: string } = isProblem ? JSON.parse(await response.text()) : {};
  return new Refused(detail ?? `The server answered ${response.status} ${response.statusText}.`);
}
