import { expect, test } from 'vitest';
import { mostFor } from '../../lib/core/budget/worst-case.ts';
import { anthropicModel, streamingModel } from '../../lib/model/anthropic.ts';
import { withBreakpoints } from '../../lib/model/cache.ts';
import { cheaperLifetime, withPause } from '../../lib/model/pauses.ts';
import { costOf, DEFAULT_PRICES } from '../../lib/model/prices.ts';
import { NO_TOKENS } from '../../lib/model/usage.ts';
import { MINUTE } from '../../lib/platform/clock.ts';
import { partsOf } from '../support/model-rules.ts';
import { API_KEY } from '../support/model-server.ts';
import { httpError, startModel } from '../support/scripts.ts';

const PRICE = DEFAULT_PRICES['claude-sonnet-5-6'];
const AN_HOUR = { prompt: '1h', conversation: '1h' };
const OPTIONS = { signal: new AbortController().signal, onText() {} };
const text = (words) => ({ type: 'text', text: words });
const REQUEST = {
  model: 'claude-sonnet-5-6',
  maxTokens: 1,
  system: [text('Rules. '.repeat(500))],
  tools: [],
  messages: [{ role: 'user', content: [text('Hello')] }],
};
const repeated = (minutes, times) => Array(times).fill(minutes).flat();

test.each([
  ['comes back every half hour', repeated([30], 5), '1h'],
  ['writes in one burst a day', repeated([1, 2, 1, 1440], 20), '5m'],
  ['comes back within the hour every second time', repeated([1, 20, 600], 20), '1h'],
  ['comes back within the hour every fourth time', repeated([20, 600, 600, 600], 20), '5m'],
  ['has changed to writing once a day', [...repeated([30], 500), ...repeated([1440], 60)], '5m'],
])('the cheaper lifetime for someone who %s', (_, minutes, expected) => {
  const pauses = minutes.map((one) => one * MINUTE).reduce(withPause, { withinHour: 0, longer: 0 });
  expect(cheaperLifetime(pauses, PRICE)).toBe(expected);
});

test("the choice follows the model's prices", () => {
  const pauses = { withinHour: 5, longer: 5 };
  expect(cheaperLifetime(pauses, { ...PRICE, cacheWriteHour: 8 })).toBe('5m');
  expect(cheaperLifetime(pauses, { input: 0, output: 0, cacheRead: 0 })).toBe('5m');
});

test('a write for an hour costs twice the input price, and that much is set aside', () => {
  expect(costOf({ ...NO_TOKENS, cacheWriteTokens: 3e6, hourWriteTokens: 1e6 }, PRICE)).toBe(4 + 2 * 2.5);
  const most = (lifetimes) => mostFor(withBreakpoints(REQUEST, lifetimes), { prices: DEFAULT_PRICES });
  expect(most(AN_HOUR) / most(undefined)).toBeCloseTo(2 / 1.25, 1);
});

test('a server that refuses a lifetime is called without one, then and from then on', async () => {
  const server = await startModel();
  const model = anthropicModel({ get: async () => API_KEY }, server.url);
  const message = 'system.0.cache_control.ephemeral.ttl: Extra inputs are not permitted';
  server.will(httpError(400, 'invalid_request_error', { message }));

  const result = await model(withBreakpoints(REQUEST, AN_HOUR), OPTIONS);
  await model(withBreakpoints(REQUEST, AN_HOUR), OPTIONS);

  expect(result).toMatchObject({ kind: 'reply', tokens: { hourWriteTokens: 0 } });
  const lifetimes = server.requests.map((one) => partsOf(one).map((part) => part.cache_control.ttl ?? '5m'));
  expect(lifetimes.map(String)).toEqual(['1h,1h', '5m,5m', '5m,5m']);
});

test.each([
  ['says that it kept it for five minutes', AN_HOUR, { ephemeral_1h_input_tokens: 0 }, 0],
  ['does not say, and was asked for an hour', AN_HOUR, undefined, 900],
  ['does not say, and was not asked for an hour', undefined, undefined, 0],
])('what is booked as an hour if a server %s', async (_, lifetimes, cache_creation, expected) => {
  const usage = { cache_creation_input_tokens: 900, cache_creation };
  const stream = () => ({
    on: (event, listener) => event === 'streamEvent' && listener({}, { usage }),
    finalMessage: async () => ({ content: [], stop_reason: 'end_turn' }),
  });
  const model = streamingModel(async () => ({ messages: { stream } }));

  expect((await model(withBreakpoints(REQUEST, lifetimes), OPTIONS)).tokens.hourWriteTokens).toBe(expected);
});
