import { expect, inject, test } from 'vitest';
import { DAY, HOUR } from '../../lib/platform/clock.ts';
import { A } from '../support/client.ts';
import { kindOf, say, use } from '../support/scripts.ts';
import { newWorld } from '../support/world.ts';

/** A call costs some three cents, and reserves about ten. */
const COSTLY = {
  WAKEFUL_PRICES: JSON.stringify({
    'claude-sonnet-5-6': { input: 0, output: inject('moto') ? 4000 : 1000, cacheRead: 0 },
  }),
  WAKEFUL_MAX_TOKENS: inject('moto') ? '40' : '100',
  WAKEFUL_MAX_STEPS: '1000',
  WAKEFUL_MAX_RUN_USD: '100',
};
const LOOP = use('ls', {}, { text: 'Still going, and going on.' });
const costOf = (runs) => runs.reduce((sum, { usage }) => sum + usage.costUsd, 0);
const dearestCall = (runs) => Math.max(...runs.map(({ usage }) => usage.costUsd / (usage.modelCalls || 1)));

test('a model that loops for ever, in 20 runs at once, passes a $1 cap by no more than one call', async () => {
  const { alice, model, idle } = await newWorld({ env: COSTLY });
  await alice.patch('/v1/me', { dailyBudgetUsd: 1 });
  model.otherwise = LOOP;

  const sent = await Promise.all(
    Array.from({ length: 20 }, (_, index) => alice.send('Go', { session: `s${index}` })),
  );
  await idle();

  const runs = await Promise.all(sent.map(alice.ended));
  expect(runs.map(({ error }) => error.code)).toEqual(Array(20).fill('budget_reached'));
  expect(costOf(runs)).toBeGreaterThanOrEqual(1);
  expect(costOf(runs)).toBeLessThanOrEqual(1 + dearestCall(runs));
  expect(await alice.inbox()).toEqual([expect.stringContaining('$1.00 for the day')]);
  const usage = await alice.get('/v1/usage');
  expect(usage).toMatchObject({
    items: [{ date: '2026-03-02', agent: 'main', kind: 'chat', modelCalls: model.requests.length }],
    day: { capUsd: 1 },
  });
  expect(usage.day.costUsd).toBeCloseTo(costOf(runs));
});

test("the tenant's cap holds across users", async () => {
  const world = await newWorld({ env: { ...COSTLY, WAKEFUL_TENANT_MONTHLY_USD: '0.5' } });
  world.model.otherwise = LOOP;
  const users = await Promise.all([1, 2, 3, 4].map((index) => world.user(`user${index}`)));

  const runs = await Promise.all(users.map((user) => user.ask('Go')));

  expect(runs.map(({ error }) => error.message)).toEqual(
    Array(4).fill(expect.stringContaining('service has reached its spending cap for the month')),
  );
  expect(costOf(runs)).toBeGreaterThanOrEqual(0.5);
  expect(costOf(runs)).toBeLessThanOrEqual(0.5 + dearestCall(runs));
});

test('background work stops first, a new day starts afresh, and a new zone or a high setting does not', async () => {
  const { alice, model, live } = await newWorld({ env: { ...COSTLY, WAKEFUL_USER_DAILY_USD: '0.75' } });
  model.otherwise = (request) => (kindOf(request) === 'task' ? LOOP : say('Hi'));
  expect((await alice.request('PATCH', '/v1/me', { json: { dailyBudgetUsd: 2 } })).body.detail).toContain(
    'at most 0.75',
  );

  await alice.addTask({ title: 'Loop', assignee: 'main' });
  await live(0);
  expect((await alice.task('loop')).error.code).toBe('budget_reached');
  expect(await alice.ask('Hello')).toMatchObject({ status: 'succeeded' });
  expect((await alice.get(`${A}/sentinels`)).environment).toContainEqual(
    expect.objectContaining({ name: 'budget', ok: false }),
  );
  await alice.patch('/v1/me', { timezone: 'Pacific/Honolulu' });
  expect((await alice.get('/v1/usage')).day.costUsd).toBeGreaterThanOrEqual(0.6);

  await live(DAY + 2 * HOUR);
  const { day, month } = await alice.get('/v1/usage');
  expect([day.costUsd, month.costUsd > 0.6]).toEqual([0, true]);
});

test('a user who makes too many requests is told when to come back, and no other is', async () => {
  const world = await newWorld({ env: { WAKEFUL_RATE_LIMIT: '12' } });

  // A minute may turn meanwhile, so this is over two minutes' worth.
  const answers = [];
  for (let count = 0; count < 26; count++) answers.push(await world.alice.request('GET', '/v1/me'));

  const { body, headers } = answers.find(({ status }) => status !== 200);
  expect(answers.slice(0, 12).map(({ status }) => status)).toEqual(Array(12).fill(200));
  expect([body.status, body.code, Number(headers.get('retry-after')) > 0]).toEqual([
    429,
    'rate_limited',
    true,
  ]);
  expect((await (await world.user('bob')).request('GET', '/v1/me')).status).toBe(200);
});
