import { expect, test } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../../lib/platform/clock.ts';
import { A } from '../../support/client.ts';
import { connectMail, mail } from '../../support/outside.ts';
import { research, withPages } from '../../support/reader.ts';
import {
  allOf,
  byKind,
  httpError,
  kindOf,
  messagesOf,
  plan,
  say,
  systemOf,
  use,
} from '../../support/scripts.ts';
import { smallModel } from '../../support/small-model.ts';
import { newWorld } from '../../support/world.ts';

const HOURLY = { kind: 'cron', expr: '0 * * * *' };
const YEARLY = { kind: 'cron', expr: '0 10 2 3 *' };
const [MAIN, SMALL] = ['claude-sonnet-5-6', 'claude-haiku-5-5'];
const REFUSED = httpError(400, 'invalid_request_error');
const send = (message) => use('message', { message });

/** Runs the schedule now on this script, and returns the run's first request. */
async function running({ alice, model, idle }, { id }, ...script) {
  const before = model.requests.length;
  model.will(...script);
  await alice.post(`${A}/schedules/${id}/run`);
  await idle();
  return model.requests[before];
}

test('a run knows the last one, through a failure, a silence and a year, until a forget', async () => {
  const world = await newWorld();
  const { alice, model, platform, clock } = world;
  const river = await alice.addSchedule({ schedule: YEARLY, message: 'Check the river' });

  const first = await running(world, river, send('The river is high.'), say('Gauge at Zanzibar: 3.2 m.'));
  expect(systemOf(first)).toContain("the note that this schedule's next run is shown");
  expect(messagesOf(first)).not.toContain('earlier runs');
  await running(world, river, say('NO_REPLY'));
  await world.live(10 * MINUTE);
  await running(world, river, send('It is falling.'), REFUSED);
  clock.moveTo(Date.parse('2027-03-02T10:00Z') - MINUTE);
  await platform.table.removeExpired(clock.now());
  await world.live(HOUR);

  expect(messagesOf(model.requests.at(-1))).toContain(
    [
      '- The last run, Monday 2026-03-02 09:10: failed (model_rejected_request)',
      '- Sent to the user, Monday 2026-03-02 09:00: "The river is high."',
      '- Sent to the user, Monday 2026-03-02 09:10: "It is falling."',
      '- Final note, Monday 2026-03-02 09:00: "Gauge at Zanzibar: 3.2 m."',
    ].join('\n'),
  );

  await running(world, river, send('Zanzibar is dry.'), say(`Zanzibar is low. ${'Rain. '.repeat(2000)}`));
  await alice.post(`${A}/memory/forget`, { text: 'Zanzibar' });
  await world.idle();
  const last = messagesOf(await running(world, river, say('Done')));
  expect(last).not.toMatch(/Zanzibar|The river is high.*The river is high/s);
  expect(last.match(/Rain\./g).length).toSatisfy((count) => count > 100 && count < 400);

  await alice.request('DELETE', `${A}/schedules/${river.id}`);
  expect(await world.scope().records.typeAt(`of/main/schedule-notes/${river.id}`)).toBeUndefined();
});

test('a delivered reply is the message, with its files, unless it is a silence or a message was sent', async () => {
  const world = await newWorld();
  const { alice } = world;
  const news = await alice.addSchedule({ schedule: YEARLY, message: 'The news', deliver: 'reply' });
  await alice.write('news.txt', 'All of it');

  const rules = systemOf(
    await running(world, news, use('attach', { path: 'news.txt' }), say('Ferries run.')),
  );
  expect(rules).toContain('Your final reply is sent to the user');
  expect(rules).not.toContain('does not see your reply');
  const next = await running(world, news, say('**NO_REPLY**'));
  expect(messagesOf(next)).toContain(
    'Final reply, sent to the user, Monday 2026-03-02 09:00: "Ferries run."',
  );
  await running(world, news, say(''));
  await running(world, news, send('Trains run.'), say('I have told them.'));
  await alice.patch(`${A}/schedules/${news.id}`, { deliver: null });
  expect(messagesOf(await running(world, news, say('Only a note.')))).toMatch(
    /Sent to the user.*"Ferries run."/,
  );

  expect((await alice.get('/v1/inbox?order=asc')).items).toMatchObject([
    { kind: 'message', text: 'Ferries run.', scheduleId: news.id, attachments: [{ name: 'news.txt' }] },
    { kind: 'message', text: 'Trains run.', scheduleId: news.id },
  ]);
});

test('a delivered reply waits out quiet hours, and a message is remembered through a compaction', async () => {
  const world = await newWorld({ env: { WAKEFUL_SMALL_CONTEXT_TOKENS: '12000' } });
  const { alice, model } = world;
  model.small = smallModel({ summary: 'It read a long file.' });
  await alice.write('long.txt', 'A line of some length.\n'.repeat(1000));
  const fields = { schedule: YEARLY, message: 'The news', deliver: 'reply', model: 'small' };
  const news = await alice.addSchedule({ ...fields, enabled: false });
  const read = use('read', { path: 'long.txt' });

  await running(world, news, send('Once.'), read, read, say('Twice.'));
  expect(messagesOf(model.requests.at(-1))).toContain('It read a long file.');
  await alice.patch('/v1/me', { quietHours: { start: '08:00', end: '12:00' } });
  await running(world, news, say('Later.'));
  await world.live(4 * HOUR);

  expect(await alice.delivered()).toEqual(['03-02T09:00 Once.', '03-02T12:00 Later.']);
});

test('a delivering run that is resumed, or that hands work on, says each thing once', async () => {
  const world = await withPages({});
  const { alice, model, outside } = world;
  await connectMail(alice, outside);
  const report = await alice.addSchedule({ schedule: YEARLY, message: 'Mail Tom', deliver: 'reply' });

  await running(
    world,
    report,
    { tools: [mail('send_mail', { to: 'tom@example.com' })] },
    say('It is ready.'),
  );
  model.will(say('Tom has it.'));
  await alice.post(`/v1/approvals/${(await alice.approvals())[0].id}`, { decision: 'approve' });
  await world.idle();
  model.otherwise = byKind({
    wake: plan(use('sessions_spawn', { task: 'Count the boats' }), say('NO_REPLY')),
    task: say('Nine boats.'),
  });
  expect(messagesOf(await running(world, report))).toContain('Final reply, sent to the user');

  const inbox = (await alice.get('/v1/inbox?order=asc')).items;
  expect(inbox.map(({ kind, text }) => `${kind}: ${text}`)).toEqual([
    'message: It is ready.',
    expect.stringMatching(/^approval: /),
    'result: Tom has it.',
    expect.stringMatching(/^result: .*Nine boats/s),
  ]);
  expect(outside.sent()).toHaveLength(1);
});

test('a schedule costs what was booked for it and its helpers, on the model that it names, for 30 days', async () => {
  const world = await withPages({});
  const { alice, model } = world;
  const [small, plain, fixed] = [
    await alice.addSchedule({ schedule: YEARLY, message: 'Look', model: 'small', enabled: false }),
    await alice.addSchedule({ schedule: YEARLY, message: 'Think', enabled: false }),
    await alice.addSchedule({ schedule: HOURLY, reminder: 'Tea', enabled: false }),
  ];
  const spent = async () => (await alice.get('/v1/usage')).day.costUsd;
  const costOf = async ({ id }) => (await alice.get(`${A}/schedules/${id}`)).costLast30DaysUsd;
  model.small = smallModel({ checks: [{ met: true, reason: 'It is a number.' }] });
  model.otherwise = byKind({
    wake: plan(
      research('Boats'),
      use('sessions_spawn', { task: 'Count', criteria: ['A number'] }),
      say('Done'),
    ),
    reader: say('Some boats.'),
    task: say('Nine.'),
  });

  await running(world, small);
  const first = await spent();
  await running(world, small, use('ls', {}), httpError(404, 'not_found_error'));
  const both = await spent();
  expect(new Set(model.requests.map((one) => `${kindOf(one)} ${one.model}`))).toEqual(
    new Set(['wake', 'reader', 'task'].map((kind) => `${kind} ${SMALL}`)),
  );
  expect(model.smallRequests.map(allOf)).toContainEqual(expect.stringContaining('A number'));
  expect(await alice.runsOf(small)).toMatchObject([
    { status: 'succeeded', costUsd: expect.closeTo(first, 8) },
    { costUsd: expect.closeTo(both - first, 8), error: { detail: expect.stringContaining('SMALL_MODEL') } },
  ]);

  expect((await running(world, plain, say('Done'))).model).toBe(MAIN);
  const all = await spent();
  await alice.ask('Hello');
  const listed = (await alice.get(`${A}/schedules`)).items;
  expect(Object.fromEntries(listed.map(({ id, costLast30DaysUsd }) => [id, costLast30DaysUsd]))).toEqual({
    [small.id]: expect.closeTo(both, 8),
    [plain.id]: expect.closeTo(all - both, 8),
    [fixed.id]: 0,
  });
  expect(first > 0 && both > first && all > both).toBe(true);

  world.clock.moveTo(world.clock.now() + 29 * DAY);
  expect(await costOf(small)).toBeCloseTo(both, 8);
  world.clock.moveTo(world.clock.now() + DAY);
  expect(await costOf(small)).toBe(0);
});

test("a schedule's timing is given in the user's language", async () => {
  const { alice } = await newWorld();
  const { id, when } = await alice.addSchedule({
    schedule: { kind: 'cron', expr: '0 15 * * 1-5' },
    reminder: 'x',
  });
  await alice.patch('/v1/me', { language: 'zh-Hans' });

  expect(when).toMatch(/^weekdays at (15:00|3:00\sPM)$/);
  expect((await alice.get(`${A}/schedules/${id}`)).when).toBe('每周一至周五 15:00');
});
