import { expect, test } from 'vitest';
import { ResultsRecord, resultsKey } from '../../../lib/features/schedules/watch-records.ts';
import { DAY } from '../../../lib/platform/clock.ts';
import { setPaused } from '../../../lib/platform/pausing.ts';
import { A } from '../../support/client.ts';
import { allOf, httpError, lastMessageOf, latch, resultsOf, say, use } from '../../support/scripts.ts';
import { addedIn, HALF_HOUR, HALF_HOURLY, INBOX, newWatchWorld } from '../../support/watching.ts';

const resultOf = async (world, { id }) =>
  (await world.scope().records.get(ResultsRecord, resultsKey({ agent: 'main', id })))?.value;

test('the first occurrence sees the whole result, as does one after a new instruction or a request', async () => {
  const { alice, model, outside, watch, checks, idle, shown } = await newWatchWorld();
  outside.mail = 'Price: 49';
  const schedule = await watch();
  expect(model.requests).toEqual([]);

  await checks(3);
  await alice.patch(`${A}/schedules/${schedule.id}`, { message: 'Tell me when it is under 60' });
  await checks(2);
  await alice.post(`${A}/schedules/${schedule.id}/run`);
  await idle();

  expect(model.requests.map(lastMessageOf)).toEqual(
    ['first look', 'first look', 'asked for this run'].map((words) =>
      expect.stringMatching(`${words}[^]*<result>\nPrice: 49\n</result>`),
    ),
  );
  expect((await alice.runsOf(schedule)).map(({ manual }) => manual)).toEqual([false, false, true]);
  expect((await shown(schedule)).checks).toMatchObject({
    unchanged: 6,
    lastCheckedAt: '2026-03-02T11:30:00.000Z',
  });
  const { items } = await alice.get(`${A}/audit`);
  expect(items.map(({ tool, runId }) => [tool, runId])).toEqual(Array(7).fill([INBOX.tool, schedule.id]));
});

test('a change outlasts a run that fails or is cancelled, and one that comes during a run is not lost', async () => {
  const { alice, model, outside, watch, checks, clock, app, idle, statuses } = await newWatchWorld();
  const schedule = await watch();
  await checks();
  const slowCheck = async (meanwhile) => {
    const [asked, answered] = [latch(), latch()];
    model.will(async () => {
      asked.open();
      await answered.opened;
      return say('Seen');
    });
    clock.moveTo(clock.now() + HALF_HOUR);
    await app.sweep();
    await Promise.race([asked.opened, idle()]);
    await meanwhile((await alice.runsOf(schedule)).at(-1).runId);
    answered.open();
    await idle();
  };

  outside.mail += '\nFirst';
  model.will(httpError(400, 'invalid_request_error'));
  await checks();
  await slowCheck((runId) => alice.post(`/v1/runs/${runId}/cancel`).then(() => alice.ended({ id: runId })));
  await slowCheck(() => {
    outside.mail += '\nSecond';
  });
  await checks(2);

  expect(await statuses(schedule)).toEqual(['succeeded', 'failed', 'cancelled', 'succeeded', 'succeeded']);
  expect(model.requests.flatMap(addedIn)).toEqual(['First', 'First', 'First', 'Second', 'Second']);
});

test('a change that comes when the budget is spent is told once there is money', async () => {
  const { alice, outside, watch, checks, pass } = await newWatchWorld();
  await watch();
  await checks();
  await alice.patch('/v1/me', { dailyBudgetUsd: 0 });
  outside.mail = 'From Tom';
  await checks(2);
  expect(await alice.inbox()).not.toContain('From Tom');

  await alice.patch('/v1/me', { dailyBudgetUsd: 5 });
  await pass(DAY);

  expect(await alice.inbox()).toContain('From Tom');
});

test("no read is made in the operator's pause, and a change that came meanwhile is told after it", async () => {
  const { alice, outside, watch, checks, platform } = await newWatchWorld();
  await watch();
  await checks();
  await setPaused(platform, true);
  outside.mail = 'From Tom';
  await checks(4);
  expect(outside.calls).toHaveLength(2);

  await setPaused(platform, false);
  await checks();

  expect(await alice.inbox()).toEqual(['From Tom']);
});

test('an export carries a watch, which works where it is imported', async () => {
  const { alice, user, watch, checks, idle } = await newWatchWorld();
  await alice.write('list.md', 'Milk\n');
  await watch({ tool: 'read', input: { path: 'list.md' } });
  const bob = await user('bob');
  await bob.write('list.md', 'Tea\n');

  await bob.post(`${A}/import/schedules`, {
    items: (await alice.get(`${A}/export/schedules`)).items,
    enable: true,
  });
  await idle();
  await bob.write('list.md', 'Tea\nJam\n');
  await checks();

  expect(await bob.inbox()).toEqual(['Jam']);
});

test('a failed read is no change, and is reported once when it lasts', async () => {
  const { alice, model, outside, watch, checks, notices, shown } = await newWatchWorld();
  const page = await watch({ tool: 'web_fetch', input: { url: `${outside.url}/price` } }, { name: 'Price' });
  await watch(INBOX, { name: 'Mail' });
  await checks();

  outside.pages['/price'] = (_, response) => response.writeHead(503).end('Down');
  outside.result = { isError: true, content: [{ type: 'text', text: 'Try later' }] };
  await checks(2);
  expect(await notices()).toEqual([]);
  await checks(3);

  expect((await alice.inbox()).sort()).toEqual(
    ['Mail', 'Price'].map((name) =>
      expect.stringMatching(`^I haven’t been able to check on “${name}” since .*10:00`),
    ),
  );
  expect(await shown(page)).toMatchObject({
    checks: { failing: { cause: 'failed' } },
    problems: [expect.stringContaining('503')],
  });

  Object.assign(outside, { pages: {}, result: undefined });
  await checks();
  expect(await shown(page)).toMatchObject({ checks: { failing: null }, problems: [] });
  expect(model.requests).toHaveLength(2);
});

test("a command's result is its output alone, and an error page or a failure is none", async () => {
  const { alice, model, outside, watch, checks, shown } = await newWatchWorld();
  await alice.post(`${A}/services`, { id: 'shop', origin: outside.url, access: 'read' });
  await alice.write('log.txt', 'a');
  const command = `cat log.txt >&2 && curl -s ${outside.url}/stock`;
  const schedule = await watch({ tool: 'bash', input: { command } });
  await checks();

  await alice.write('log.txt', 'b');
  await checks();
  outside.pages['/stock'] = (_, response) => response.writeHead(502).end('Bad gateway');
  await checks();
  expect((await shown(schedule)).problems).toEqual([expect.stringContaining('502')]);
  await alice.remove('log.txt');
  await checks();
  expect((await shown(schedule)).problems).toEqual([expect.stringContaining('Exit code 1')]);
  expect(model.requests).toHaveLength(1);

  await alice.write('log.txt', 'c');
  outside.pages['/stock'] = 'In stock';
  await checks();
  expect(await alice.inbox()).toContain('In stock');
});

test('a grep that finds nothing has an empty result, and any other silent failure is a failure', async () => {
  const { alice, watch, checks } = await newWatchWorld();
  await alice.write('app.log', 'INFO started\n');
  await watch({ tool: 'bash', input: { command: "cat app.log | grep -E 'ERROR|FATAL'" } });
  await watch({ tool: 'bash', input: { command: 'grep -q INFO app.log && false' } }, { name: 'Broken' });
  await checks();

  await alice.write('app.log', 'INFO started\nERROR disk full\n');
  await checks();

  expect(await alice.inbox()).toEqual([expect.stringContaining('check on “Broken”'), 'ERROR disk full']);
});

test('a change beyond what a model is shown of a result is found, and shown by itself', async () => {
  const { alice, model, outside, watch, checks } = await newWatchWorld();
  const long = (end) => `${Array.from({ length: 6000 }, (_, line) => `Line ${line}`).join('\n')}\n${end}`;
  const set = async (word) => {
    outside.mail = long(`${word} mail`);
    outside.pages['/long'] = (_, response) =>
      response.writeHead(200, { 'content-type': 'text/plain' }).end(long(`${word} page`));
    await alice.write('long.txt', long(`${word} file`));
  };
  await set('Old');
  await watch();
  await watch({ tool: 'web_fetch', input: { url: `${outside.url}/long` } });
  await watch({ tool: 'read', input: { path: 'long.txt' } });
  await watch({ tool: 'bash', input: { command: 'sed s/file/output/ long.txt' } });
  await checks();

  await set('New');
  await checks();

  expect((await alice.inbox()).sort()).toEqual(['New file', 'New mail', 'New output', 'New page']);
  expect(allOf(model.requests.at(-1))).not.toContain('Line 10\n');
});

test('a result that differs nearly every time is told once and starts few runs, until it settles', async () => {
  const { alice, model, outside, watch, checks, notices, statuses, shown } = await newWatchWorld();
  model.otherwise = say('NO_REPLY');
  const schedule = await watch();

  for (let check = 1; check <= 21; check++) {
    if (check % 7 !== 4) outside.mail = `Updated ${check}`;
    await checks();
  }
  expect(await statuses(schedule)).toHaveLength(7 + 2);
  expect((await notices()).map(({ code }) => code)).toEqual(['watch_restless']);
  expect((await shown(schedule)).checks.restless).toBe(true);

  await checks(2);
  expect(addedIn(model.requests.at(-1))).toEqual(['Updated 21']);
  expect((await shown(schedule)).checks.restless).toBe(false);
  expect(await alice.inbox()).toHaveLength(1);
});

test('a watch that could not work is refused with the cause', async () => {
  const { alice, model, outside } = await newWatchWorld();
  outside.tools = [{ name: 'find', inputSchema: { type: 'object', required: ['query'] } }];
  await alice.post(`${A}/connectors`, { id: 'docs', url: `${outside.url}/mcp` });
  await alice.patch(`${A}/connectors/docs`, { tools: { find: { effect: 'read' } } });
  await alice.patch(`${A}/trust`, { tools: { deny: ['web_search'] } });
  const refused = [
    [{ tool: 'write', input: { path: 'a', content: '' } }, 'watch.tool: give one of read'],
    [{ tool: 'mail/send_mail', input: {} }, 'as a tool that only reads'],
    [{ tool: 'mail/nothing', input: {} }, 'There is no tool'],
    [{ tool: 'docs/find', input: {} }, 'lacks an argument'],
    [{ tool: 'web_fetch', input: { url: 'nowhere' } }, 'watch.input: url'],
    [{ tool: 'web_search', input: { query: 'a' } }, 'has not given this agent'],
    [{ tool: 'bash', input: { command: 'x'.repeat(4000) } }, '4000 characters'],
    [INBOX, 'a schedule that repeats', { kind: 'at', at: '2026-04-01' }],
  ];

  for (const [watch, cause, schedule = HALF_HOURLY] of refused) {
    const { status, body } = await alice.request('POST', `${A}/schedules`, {
      json: { schedule, message: 'Look', watch },
    });
    expect([status, body.detail]).toEqual([400, expect.stringContaining(cause)]);
  }
  model.will(
    use('cron', { action: 'add', schedule: HALF_HOURLY, message: 'Look', watch: refused[1][0] }),
    say('No'),
  );
  await alice.ask('Watch it');
  expect(resultsOf(model.requests.at(-1))[0].content).toContain(refused[1][1]);
  expect((await alice.get(`${A}/schedules`)).items).toEqual([]);
});

test('the model sets a watch, a delivery and a model, and takes them away', async () => {
  const { alice, model } = await newWatchWorld();
  const cron = async (input) => {
    model.will(use('cron', input), say('Done'));
    await alice.ask('Go');
    return [resultsOf(model.requests.at(-1)).at(-1).content, (await alice.get(`${A}/schedules`)).items[0]];
  };
  const options = { watch: { tool: INBOX.tool }, deliver: 'reply', model: 'small' };

  expect(
    await cron({ action: 'add', name: 'Mail', schedule: HALF_HOURLY, message: 'Look', ...options }),
  ).toMatchObject([
    expect.stringContaining('watches mail/read_mail {}; delivers its reply; small model'),
    { ...options, watch: INBOX },
  ]);
  const [, plain] = await cron({
    action: 'update',
    id: 'Mail',
    watch: { tool: '' },
    deliver: 'message',
    model: 'main',
  });
  expect([plain.watch, plain.deliver, plain.model, plain.checks]).toEqual(Array(4).fill(undefined));
});

test('a result goes with its watch or its schedule, and a forget takes its text without starting a run', async () => {
  const world = await newWatchWorld();
  const { alice, outside, watch, checks, idle, statuses } = world;
  outside.mail = 'Zanzibar booking';
  const [kept, changed, removed] = [await watch(), await watch(), await watch()];
  const search = await watch({ tool: 'web_search', input: { query: 'Zanzibar flights' } });
  await checks();

  await alice.patch(`${A}/schedules/${changed.id}`, { watch: null, enabled: false });
  await alice.request('DELETE', `${A}/schedules/${removed.id}`);
  await idle();
  expect([await resultOf(world, changed), await resultOf(world, removed)]).toEqual([undefined, undefined]);
  expect(JSON.stringify(await resultOf(world, kept))).toContain('Zanzibar');

  await alice.post(`${A}/memory/forget`, { text: 'Zanzibar' });
  await idle();
  expect(JSON.stringify(await resultOf(world, kept))).not.toContain('Zanzibar');
  expect((await alice.request('GET', `${A}/schedules/${search.id}`)).status).toBe(404);
  await checks();
  expect(await statuses(kept)).toEqual(['succeeded']);
});
