import { expect, test } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../../lib/platform/clock.ts';
import { longChat } from '../../support/long-chat.ts';
import { partsOf } from '../../support/model-rules.ts';
import { say, use } from '../../support/scripts.ts';
import { newWorld } from '../../support/world.ts';

const lifetimesIn = (request) =>
  partsOf(request)
    .flatMap(({ cache_control }) => (cache_control ? (cache_control.ttl ?? '5m') : []))
    .join(' ');
const turnsOf = ({ bills }) => bills.filter(({ model }) => model.includes('sonnet'));

test('a chat pays for its context once a sitting, and for no more of it as the days go by', async () => {
  const { model, live, talk } = longChat(await newWorld());
  for (let sitting = 0; sitting < 4; sitting++) {
    await talk(5);
    await live(20 * MINUTE);
    await talk(5);
    await live(2 * HOUR);
  }

  const cold = turnsOf(model).filter((bill) => bill.cache_read_input_tokens === 0);
  const [, , third, fourth] = cold.map((bill) => bill.cache_creation_input_tokens);
  expect(cold).toHaveLength(4);
  // Ten more exchanges would be over 3,000 tokens.
  expect(fourth - third).toBeLessThan(300);
});

test("a tool's results are kept for five minutes, and the chat before them outlasts a pause", async () => {
  const { alice, model, live } = await newWorld();
  const calls = Array(12).fill({ name: 'ls', input: {} });
  model.will({ tools: calls }, use('ls', {}), say('Done.'));
  const { usage } = await alice.ask('Look around');
  await live(30 * MINUTE);
  await alice.ask('Thanks');

  expect(model.requests.map(lifetimesIn)).toEqual(['1h 1h 1h', '1h 1h 1h 5m', '1h 1h 5m 5m', '1h 1h 1h 1h']);
  const [first, second, third, later] = turnsOf(model);
  expect(later.cache_read_input_tokens).toBe(first.cache_creation_input_tokens);
  const micros =
    first.cache_creation_input_tokens * 4 +
    (second.cache_creation_input_tokens + third.cache_creation_input_tokens) * 2.5 +
    usage.cacheReadTokens * 0.1 +
    usage.outputTokens * 10;
  expect(usage.costUsd).toBeCloseTo(micros / 1e6, 8);
});

test('someone who writes once a day soon stops paying for an hour', async () => {
  const { alice, model, pass } = await newWorld();
  for (let day = 0; day < 5; day++) {
    await alice.ask('Morning');
    await pass(DAY);
  }
  expect(model.requests.map((request) => lifetimesIn(request).slice(0, 2))).toEqual([
    '1h',
    '1h',
    '1h',
    '5m',
    '5m',
  ]);
});

test('someone who starts a session for each question pays for an hour only of the prompt', async () => {
  const { alice, model, pass } = await newWorld();
  for (const session of 'abcde') {
    await alice.ask('Morning', { session });
    await pass(20 * MINUTE);
  }
  expect(lifetimesIn(model.requests.at(-1))).toBe('1h 1h 5m');
});

test.each([
  [30 * MINUTE, '1h 1h 5m', true],
  [2 * HOUR, '5m 5m 5m', false],
])('a schedule that runs every %i ms comes to ask for %s', async (everyMs, expected, isRead) => {
  const { alice, model, live } = await newWorld();
  await alice.addSchedule({ schedule: { kind: 'every', everyMs }, message: 'Look at the list' });
  await live(4 * everyMs + MINUTE);

  expect(lifetimesIn(model.requests[0])).toBe('5m 5m 5m');
  expect(lifetimesIn(model.requests[3])).toBe(expected);
  expect(turnsOf(model)[3].cache_read_input_tokens > 0).toBe(isRead);
});
