import { createParser } from 'eventsource-parser';
import { ApiError, isPassing, Unreachable } from './errors.ts';
import { type ClientOptions, send, sleep } from './transport.ts';
import type { Output, RunEvent } from './types.ts';

const ROUTE = 'GET /v1/runs/{id}/events';
const POLL_SECONDS = 20;

/** The server says something every 15 seconds, so a connection that is silent for this long is dead. */
const SILENCE_MS = 40_000;

/** The run has ended, and has no event past the cursor. */
const ENDED = 'ended';
type Batch = RunEvent[] | typeof ENDED;

export interface FollowOptions {
  /** The id of the last event that has been seen. */
  after?: number;
  /** Aborting this signal ends the events without an error. The run itself goes on. */
  signal?: AbortSignal;
  /** How long to go on trying while no connection can be made. A run outlives its server. */
  patienceMs?: number;
}

/** React Native's own fetch gives no body until the response has ended. */
const canStream = (options: ClientOptions) =>
  options.fetch !== undefined || typeof new Response('').body?.getReader === 'function';

/** Yields each event once and in order, through any number of dropped connections. The last event is `done`. */
export async function* followRun(
  options: ClientOptions,
  id: string,
  { after = 0, signal, patienceMs = 45_000 }: FollowOptions,
): AsyncIterable<RunEvent> {
  let last = after;
  for (let heardAt = Date.now(), failures = 0; !signal?.aborted; ) {
    const connection = new AbortController();
    const hangUp = () => connection.abort();
    let silence = setTimeout(hangUp, SILENCE_MS);
    signal?.addEventListener('abort', hangUp);
    try {
      for await (const batch of (canStream(options) ? streamed : polled)(
        options,
        id,
        last,
        connection.signal,
      )) {
        clearTimeout(silence);
        [heardAt, failures] = [Date.now(), 0];
        if (batch === ENDED) return;
        for (const event of batch) {
          if (signal?.aborted) return;
          last = event.id;
          yield event;
          if (event.type === 'done') return;
        }
        silence = setTimeout(hangUp, SILENCE_MS);
      }
    } catch (error) {
      if (error instanceof ApiError && !isPassing(error)) throw error;
      if (!signal?.aborted && failures++ > 0 && Date.now() - heardAt > patienceMs)
        throw isPassing(error)
          ? error
          : new Unreachable('The connection to the server was lost.', { cause: error });
    } finally {
      clearTimeout(silence);
      signal?.removeEventListener('abort', hangUp);
      hangUp();
    }

    await sleep(Math.min(2000, 100 * 2 ** failures), signal);
  }
}

async function* streamed(
  options: ClientOptions,
  id: string,
  cursor: number,
  signal: AbortSignal,
): AsyncIterable<Batch> {
  const call = { id, query: { cursor }, headers: { accept: 'text/event-stream' }, signal };
  const response = await send(options, ROUTE, call);
  const reader = response.body?.getReader?.();
  const decoder = new TextDecoder();
  const events: RunEvent[] = [];
  const parser = createParser({ onEvent: ({ data }) => events.push(JSON.parse(data)) });

  let isEmpty = true;
  for (let chunk = await reader?.read(); chunk?.value; chunk = await reader?.read()) {
    parser.feed(decoder.decode(chunk.value, { stream: true }));
    isEmpty &&= events.length === 0;
    yield events.splice(0);
  }

  // A stream that closes with no event does not say whether the run has ended, but a JSON page does.
  if (isEmpty) yield* polled(options, id, cursor, signal);
}

async function* polled(
  options: ClientOptions,
  id: string,
  cursor: number,
  signal: AbortSignal,
): AsyncIterable<Batch> {
  const call = { id, query: { cursor, wait: POLL_SECONDS }, signal };
  const { items, nextCursor }: Output<typeof ROUTE> = JSON.parse(
    await (await send(options, ROUTE, call)).text(),
  );
  yield items.length === 0 && nextCursor === null ? ENDED : items;
}

/** Returns the text to show after these events. A `reset` withdraws the earlier text of its step. */
export function textOf(events: RunEvent[]): string {
  const texts = events.filter((event) => event.type === 'text');
  const resets = events.filter((event) => event.type === 'reset');
  const kept = texts.filter(({ id, step }) => !resets.some((reset) => reset.step === step && reset.id > id));
  return kept.map(({ text }) => text).join('');
}
