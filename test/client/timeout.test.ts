import { expect, onTestFinished, test, vi } from 'vitest';
import { Unreachable } from '../../lib/client/index.ts';
import { send } from '../../lib/client/transport.ts';
import { MINUTE, SECOND } from '../../lib/platform/clock.ts';

/** Sends a request over a connection that hangs, on a clock that the test moves. */
function hanging(route, call, retryDelaysMs = []) {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const state = { requests: 0, error: undefined };
  const fetch = (_, { signal }) =>
    new Promise((_resolve, reject) => {
      state.requests++;
      signal?.addEventListener('abort', () => reject(signal.reason));
    });
  send({ url: 'http://127.0.0.1', fetch, retryDelaysMs }, route, call).catch((error) => {
    state.error = error;
  });
  return state;
}

test.each([
  ['after two minutes', 'GET /v1/me', {}, 2 * MINUTE],
  ['later by its wait', 'GET /v1/runs/{id}', { id: 'a', query: { wait: 50 } }, 170 * SECOND],
  [
    'later for a large body',
    'PUT /v1/uploads/{id}/parts/{part}',
    { id: 'a', part: '0', body: new Uint8Array(1_200_000) },
    3 * MINUTE,
  ],
])('a request that hangs is given up %s', async (_, route, call, patienceMs) => {
  const state = hanging(route, call);

  await vi.advanceTimersByTimeAsync(patienceMs - 1);
  expect(state.error).toBeUndefined();
  await vi.advanceTimersByTimeAsync(1);

  expect(state.error).toBeInstanceOf(Unreachable);
});

test('a read that hung is sent again', async () => {
  const state = hanging('GET /v1/me', {}, [1]);

  await vi.advanceTimersByTimeAsync(2 * MINUTE + 1);

  expect(state).toEqual({ requests: 2, error: undefined });
});

test("the caller's own abort is not taken for a timeout, and leaves no timer", async () => {
  const controller = new AbortController();
  const state = hanging('GET /v1/me', { signal: controller.signal }, [1]);

  controller.abort('left');
  await vi.advanceTimersByTimeAsync(0);

  expect(state).toEqual({ requests: 1, error: 'left' });
  expect(vi.getTimerCount()).toBe(0);
});
