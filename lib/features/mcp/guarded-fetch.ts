import { setImmediate } from 'node:timers/promises';
import type { FetchLike } from '@modelcontextprotocol/client';
import { createParser } from 'eventsource-parser';
import { ports, type UserScope } from '../../platform/user-scope.ts';
import { type JsonLimits, JsonSize } from './json-size.ts';

/** The SDK parses an answer on the main thread, and these limits keep the parsing short. */
const ANSWER_LIMITS: JsonLimits = { bytes: 8 * 1024 * 1024, values: 100_000, parts: 5000, depth: 1000 };

/** A stream may hold many small events, so other work gets a turn after this much of it. */
const BYTES_PER_TURN = 4096;

/**
 * The fetch for all of the SDK's requests, including those to a sign-in server. The SDK goes on waiting for a result
 * whose stream has failed, so `onExcess` is told when the answer to a POST passes a limit.
 */
export function guardedFetch(
  user: UserScope,
  until: AbortSignal,
  onExcess?: (error: Error) => void,
): FetchLike {
  return async (url, { method, headers, body, signal } = {}) => {
    const form = body instanceof URLSearchParams || typeof body === 'string' ? body.toString() : undefined;
    const response = await ports.outbound(user).fetch(new URL(url), {
      method,
      headers: [...new Headers(headers)],
      body: form,
      signal: signal ? AbortSignal.any([signal, until]) : until,
    });

    const excessAfter = gaugeFor(response.headers.get('content-type') ?? '');
    const limited = limitedBy(excessAfter, method === 'POST' ? onExcess : undefined);
    return new Response(response.body?.pipeThrough(limited), {
      status: response.status,
      headers: [...response.headers],
    });
  };
}

/** A gauge is given each piece of an answer in turn, and returns the limit that the answer has now passed, if any. */
type Gauge = (piece: Uint8Array) => string | undefined;

/** In a stream, each event is parsed by itself, so only the bytes are counted for all of them together. */
function gaugeFor(type: string): Gauge {
  if (!/^\s*text\/event-stream/i.test(type)) {
    const size = new JsonSize();
    return (piece) => size.add(piece).excessOver(ANSWER_LIMITS);
  }

  const decoder = new TextDecoder();
  let excess: string | undefined;
  let bytes = 0;
  const events = createParser({
    onEvent({ data }) {
      excess ??= new JsonSize().add(data).excessOver(ANSWER_LIMITS);
    },
  });
  return (piece) => {
    bytes += piece.length;
    events.feed(decoder.decode(piece, { stream: true }));
    return bytes > ANSWER_LIMITS.bytes ? `over ${ANSWER_LIMITS.bytes} bytes` : excess;
  };
}

function limitedBy(
  excessAfter: Gauge,
  onExcess?: (error: Error) => void,
): TransformStream<Uint8Array, Uint8Array> {
  return new TransformStream({
    async transform(chunk, controller) {
      for (let start = 0; start < chunk.length; start += BYTES_PER_TURN) {
        const piece = chunk.subarray(start, start + BYTES_PER_TURN);
        const excess = excessAfter(piece);
        if (excess) {
          const error = new Error(`its answer is ${excess}`);
          onExcess?.(error);
          throw error;
        }
        controller.enqueue(piece);
        await setImmediate();
      }
    },
  });
}
