import { expect, test } from 'vitest';
import { FEATURES } from '../../../lib/app.ts';
import { serve as serveLocally } from '../../../lib/cli/serve.ts';
import { claimPlan } from '../../../lib/core/accounts/plans.ts';
import { doubtsAbout } from '../../../lib/core/health/unknown-names.ts';
import { readSettings } from '../../../lib/core/runs/settings.ts';
import { DAY, iso, MINUTE } from '../../../lib/platform/clock.ts';
import { signLocalToken } from '../../../lib/platform/local/local-identity.ts';
import { newBrowser } from '../../support/browser.ts';
import { A, clientOf } from '../../support/client.ts';
import { serve } from '../../support/loopback.ts';
import { httpError, resultsOf, say, use } from '../../support/scripts.ts';
import { newWorld } from '../../support/world.ts';

const KEY = 'k'.repeat(32);
const PLANS = [
  { name: 'free', dailyUsd: 1, model: 'claude-haiku-5-5', tools: { deny: ['web_*'] } },
  { name: 'pro', dailyUsd: 50 },
];

async function withAdmin(env = {}) {
  const plans = {
    WAKEFUL_PLANS: JSON.stringify(PLANS),
    WAKEFUL_PLAN_CLAIM: 'groups',
    WAKEFUL_USER_DAILY_USD: '2',
  };
  const world = await newWorld({ env: { WAKEFUL_ADMIN_KEY: `${'o'.repeat(32)}, ${KEY}`, ...plans, ...env } });
  return Object.assign(world, { admin: clientOf(world.fetch, KEY) });
}

test("the admin key opens every admin route and no user's, and nothing else opens one", async () => {
  const { admin, alice, fetch } = await withAdmin();
  const { paths } = await alice.get('/openapi.json');
  const routes = Object.entries(paths).flatMap(([path, methods]) =>
    path.startsWith('/admin')
      ? Object.keys(methods).map((method) => [method.toUpperCase(), path.replace('{user}', 'alice')])
      : [],
  );

  expect(routes).toHaveLength(9);
  for (const client of [alice, clientOf(fetch, 'short'), clientOf(fetch)])
    for (const route of routes) expect((await client.request(...route)).status, route.join()).toBe(401);
  expect((await admin.request('GET', '/v1/me')).status).toBe(401);
  expect((await clientOf((await newWorld()).fetch, KEY).request('GET', '/admin/v1/users')).status).toBe(401);
});

test("a plan sets the cap, the model and the tools, in background work too, and a user's own budget works beneath it", async () => {
  const { admin, alice, model, idle } = await withAdmin();
  const capOf = async () => (await alice.get('/v1/usage')).day.capUsd;
  model.will(use('web_fetch', { url: 'https://example.com/' }), say('No'));

  await alice.ask('Fetch it');
  await alice.post(`${A}/tasks`, { title: 'Count', assignee: 'main' });
  await idle();
  expect(new Set(model.requests.map((request) => request.model))).toEqual(new Set(['claude-haiku-5-5']));
  expect(JSON.stringify(resultsOf(model.requests[1]))).toContain('There is no tool');
  expect([
    await capOf(),
    (await alice.request('PATCH', '/v1/me', { json: { dailyBudgetUsd: 20 } })).status,
  ]).toEqual([1, 400]);

  await admin.patch('/admin/v1/users/alice', { plan: 'pro' });
  await alice.patch('/v1/me', { dailyBudgetUsd: 20 });
  await alice.ask('And now?');

  expect(await capOf()).toBe(20);
  expect(model.requests.at(-1)).toMatchObject({
    model: 'claude-sonnet-5-6',
    tools: expect.arrayContaining([expect.objectContaining({ name: 'web_fetch' })]),
  });
  expect(
    (await admin.request('PATCH', '/admin/v1/users/alice', { json: { plan: 'gold' } })).body.detail,
  ).toContain('The plans are: free, pro.');
});

test("a token's claim picks the plan, an older token does not undo it, and the operator's choice wins", async () => {
  const { admin, alice, fetch, home } = await withAdmin();
  const planOf = async (client) => (await client.get('/v1/me')).plan;
  await new Promise((resolve) => setTimeout(resolve, 1000));
  const paying = clientOf(
    fetch,
    await signLocalToken(home, 'alice', 1, { groups: ['staff', 'pro', 'free'] }),
  );

  expect([await planOf(alice), await planOf(paying), await planOf(alice)]).toEqual(['free', 'pro', 'pro']);
  await admin.patch('/admin/v1/users/alice', { plan: 'free' });
  expect(await planOf(paying)).toBe('free');
  await admin.patch('/admin/v1/users/alice', { plan: null });
  expect(await planOf(paying)).toBe('pro');
});

test('a token with the same plan still counts as newer, and a plan outlasts a deleted account', async () => {
  const { alice, scope, live } = await withAdmin({ WAKEFUL_PLAN_CLAIM: '' });
  for (const [claim, issuedAt] of [
    ['pro', 1],
    ['pro', 3],
    ['free', 2],
  ])
    await claimPlan(scope(), PLANS, claim, issuedAt);

  await alice.request('DELETE', '/v1/me');
  await alice.ask('I am back');
  await live(40 * DAY);

  expect((await alice.get('/v1/me')).plan).toBe('pro');
});

test('a change of plan reaches a message that waits behind a turn', async () => {
  const { admin, alice, model } = await withAdmin();
  const waiting = [];
  model.will(async () => {
    await admin.patch('/admin/v1/users/alice', { plan: 'pro' });
    waiting.push(await alice.post(`${A}/messages`, { text: 'Second', whenBusy: 'follow' }));
    return say('First');
  });

  await alice.ask('First');
  await alice.get(`/v1/runs/${waiting[0].id}?wait=30`);

  expect(model.requests.map((request) => request.model)).toEqual(['claude-haiku-5-5', 'claude-sonnet-5-6']);
});

test('a mistyped tool is named, and a short key stops a local server', async () => {
  const settings = readSettings({
    WAKEFUL_PLANS: '[{"name": "free", "tools": {"deny": ["Bash", "read", "web_*"]}}]',
  });

  expect(doubtsAbout(settings, FEATURES)).toEqual([
    'The plan "free" names "Bash", which is not a tool. The nearest is bash.',
  ]);
  for (const name of ['WAKEFUL_ADMIN_KEY', 'WAKEFUL_WEBHOOK_KEY'])
    await expect(serveLocally({ [name]: 'short' }, FEATURES)).rejects.toThrow(name);
});

test('a backend lists users, reads past months, suspends and erases', async () => {
  const world = await withAdmin();
  const { admin, alice, clock } = world;
  const other = await world.user('auth0|b/o b');
  const [month, path] = [
    iso(clock.now()).slice(0, 7),
    `/admin/v1/users/${encodeURIComponent('auth0|b/o b')}`,
  ];
  const { usage } = await alice.ask('Hello');
  await other.ask('Hello');
  await world.idle();
  clock.moveTo(clock.now() + 40 * DAY);

  const first = await admin.get('/admin/v1/users?limit=1');
  const second = await admin.get(`/admin/v1/users?cursor=${first.nextCursor}`);
  expect([...first.items, ...second.items].map(({ id, month }) => [id, month.costUsd]).sort()).toEqual([
    ['alice', 0],
    ['auth0|b/o b', 0],
  ]);
  expect(await admin.get(`/admin/v1/users/alice/usage?month=${month}`)).toMatchObject({
    totals: { costUsd: usage.costUsd, modelCalls: 1 },
    rows: [{ kind: 'chat' }],
  });
  expect(
    (await admin.get(`/admin/v1/usage?month=${month}`)).items.map(({ modelCalls }) => modelCalls),
  ).toEqual([1, 1]);

  expect(await admin.patch(path, { suspended: true })).toMatchObject({ suspended: true });
  expect((await other.request('GET', '/v1/me')).status).toBe(403);
  await admin.request('DELETE', path);
  expect([
    (await admin.request('GET', path)).status,
    (await admin.get('/admin/v1/users')).items.length,
  ]).toEqual([404, 1]);
});

test('an inspection tells a push that was sent from one that was refused or had no device, with none of the words', async () => {
  const statuses = [201, 410];
  const service = await serve((_, response) => response.writeHead(statuses.shift() ?? 503).end());
  const { admin, alice, live, clock, model, logs } = await withAdmin({
    WAKEFUL_FETCH_ALLOW: new URL(service).host,
  });
  const register = () =>
    alice.post('/v1/devices', {
      ...newBrowser(`${service}/zanzibar`).device,
      name: 'zanzibar',
      replies: false,
    });
  const remind = async () => {
    await alice.post(`${A}/schedules`, {
      name: 'zanzibar',
      schedule: { kind: 'at', at: iso(clock.now() + MINUTE) },
      reminder: 'zanzibar',
    });
    await live(60 * MINUTE);
  };
  model.will(httpError(400, 'invalid_request_error'));
  await alice.ask('zanzibar', { session: 'zanzibar' });

  for (const step of [register, remind, remind, remind, register, remind]) await step();

  const tables = await admin.get('/admin/v1/users/alice/inspection');
  const pushes = ['sent', 'gone', 'no_device', 'retrying', 'retrying', 'retrying', 'given_up'];
  const outcomesIn = (rows) => rows.flatMap(({ via, outcome }) => (via === 'inbox' ? [] : outcome));
  expect(outcomesIn(tables.deliveries).reverse()).toEqual(pushes);
  expect(outcomesIn(logs.filter(({ event }) => event === 'delivery'))).toEqual(pushes);
  expect(tables).toMatchObject({
    schedules: Array(4).fill({ kind: 'reminder' }),
    scheduleRuns: Array(4).fill({ status: 'posted' }),
    failedRuns: [{ kind: 'chat' }],
  });
  expect(JSON.stringify(tables)).not.toContain('zanzibar');
});
