import type { Attachment, Run } from '../../generated/routes.ts';
import { ApiError, isPassing } from './errors.ts';
import { type FollowOptions, followRun } from './events.ts';
import { type ClientOptions, send } from './transport.ts';
import type { Call, Given, Input, Item, ListRoute, Output, Route, RunEvent } from './types.ts';

const MAX_PAGE = 1000;

/** A range of this size fits in a Lambda response. */
const RANGE_BYTES = 3 * 1024 * 1024;

const MESSAGES = 'POST /v1/agents/{agent}/messages';

export interface NewMessage extends Omit<Input<typeof MESSAGES>['json'], 'attachments'> {
  /** The files to attach, of any kind. */
  files?: { name?: string; bytes: Uint8Array; voice?: boolean }[];
  /** The idempotency key. Store it with any message that may be sent again after a restart. */
  key?: string;
}

type FileRoute = 'GET /v1/agents/{agent}/files/{path}' | 'GET /v1/skills/{path}';

/** A client for the Wakeful API. It needs only `fetch`. */
export class Client {
  readonly #options: ClientOptions;

  constructor(options: ClientOptions) {
    this.#options = options;
  }

  async call<R extends Exclude<Route, FileRoute>>(route: R, ...[input]: Given<R>): Promise<Output<R>> {
    return this.#json(route, input ?? {});
  }

  /** Returns the whole response, for a caller that needs its headers, such as a new ETag. */
  request<R extends Route>(route: R, ...[input]: Given<R>): Promise<Response> {
    return send(this.#options, route, input ?? {});
  }

  /** Yields every item of a list, fetching a page at a time. */
  async *each<R extends ListRoute>(route: R, ...[input]: Given<R>): AsyncIterable<Item<R>> {
    const call: Call = input ?? {};
    for (let cursor: string | null | undefined; cursor !== null; ) {
      const page: Page<Item<R>> = await this.#json(route, {
        ...call,
        query: { ...call.query, ...(cursor && { cursor }) },
      });
      yield* page.items;
      cursor = page.nextCursor;
    }
  }

  /** Returns up to `most` items, from as many pages as that takes. */
  async list<R extends ListRoute>(
    route: R,
    input: Input<R>,
    most = Number.POSITIVE_INFINITY,
  ): Promise<Page<Item<R>>> {
    const [call, all]: [Call, Page<Item<R>>] = [input, { items: [], nextCursor: null }];
    do {
      const paging = {
        limit: Math.min(MAX_PAGE, most - all.items.length),
        ...(all.nextCursor && { cursor: all.nextCursor }),
      };
      const page: Page<Item<R>> = await this.#json(route, { ...call, query: { ...call.query, ...paging } });
      all.items.push(...page.items);
      all.nextCursor = page.nextCursor;
    } while (all.nextCursor && all.items.length < most);
    return all;
  }

  async send(agent: string, { files = [], key, ...message }: NewMessage): Promise<Run> {
    const attachments: { name?: string; upload: string; voice?: boolean }[] = [];
    try {
      for (const { name, bytes, voice } of files)
        attachments.push({ name, voice, upload: await this.upload(bytes) });
      return await this.call(MESSAGES, {
        agent,
        json: { ...message, attachments },
        headers: { 'idempotency-key': key },
      });
    } catch (error) {
      if (!isPassing(error))
        await Promise.allSettled(
          attachments.map(({ upload }) => this.call('DELETE /v1/uploads/{id}', { id: upload })),
        );
      throw error;
    }
  }

  events(runId: string, options: FollowOptions = {}): AsyncIterable<RunEvent> {
    return followRun(this.#options, runId, options);
  }

  /** Returns the upload's id. */
  async upload(bytes: Uint8Array): Promise<string> {
    const { id, parts, partBytes } = await this.call('POST /v1/uploads', { json: { size: bytes.length } });
    for (let part = 0; part < parts; part++) {
      const body = bytes.subarray(part * partBytes, (part + 1) * partBytes);
      await this.call('PUT /v1/uploads/{id}/parts/{part}', { id, part: String(part), body });
    }
    return id;
  }

  /** Downloads a file of any size, one range at a time. */
  async download<R extends FileRoute>(
    route: R,
    input: Input<R>,
  ): Promise<{ bytes: Uint8Array<ArrayBuffer>; etag: string }> {
    let file: { bytes: Uint8Array<ArrayBuffer>; etag: string } | undefined;
    for (let start = 0; !file || start < file.bytes.length; ) {
      const headers = { range: `bytes=${start}-${start + RANGE_BYTES - 1}` };
      const response = await send(this.#options, route, { ...input, headers });
      const [part, etag] = [new Uint8Array(await response.arrayBuffer()), response.headers.get('etag') ?? ''];
      // Something in front of the server may ignore the range, and an empty file has none.
      if (response.status !== 206) return { bytes: part, etag };
      file ??= {
        bytes: new Uint8Array(Number(response.headers.get('content-range')?.split('/')[1] ?? part.length)),
        etag,
      };
      if (etag !== file.etag || part.length === 0)
        throw new ApiError(412, 'precondition_failed', 'The file changed while it was being read.');
      file.bytes.set(part, start);
      start += part.length;
    }
    return file;
  }

  /** Downloads a file of a run, a history message or an inbox item. `agent` is the one whose conversation it is in. */
  async attachment(agent: string, { path }: Pick<Attachment, 'path'>): Promise<Uint8Array<ArrayBuffer>> {
    return (await this.download('GET /v1/agents/{agent}/files/{path}', { agent, path })).bytes;
  }

  async #json<T>(route: Route, call: Call): Promise<T> {
    const text = await (await send(this.#options, route, call)).text();
    return text === '' ? (undefined as T) : JSON.parse(text);
  }
}

export interface Page<T> {
  items: T[];
  nextCursor: string | null;
}
