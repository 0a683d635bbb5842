import { expect, test } from 'vitest';
import { readAccount } from '../../lib/core/budget/account.ts';
import { readSettings } from '../../lib/core/runs/settings.ts';
import { DreamingRecord } from '../../lib/features/memory/dreaming/schedule.ts';
import { DAY, HOUR, MINUTE, SECOND } from '../../lib/platform/clock.ts';
import { A } from '../support/client.ts';
import { httpError, kindOf, say, use } from '../support/scripts.ts';
import { every, reading, smallModel } from '../support/small-model.ts';
import { newWorld } from '../support/world.ts';

/** It starts on 2 March at 09:00. */
async function worldWithWrongClock() {
  const world = await newWorld();
  const { clock, app, idle } = world;
  const rightTime = clock.now.bind(clock);
  const sweep = () => world.app.sweep().then(() => world.idle());
  await app.sweep().then(idle);
  return Object.assign(world, {
    /** The clock is off by `ms` for a sweep and whatever happens `meanwhile`, and is right again for the next. */
    async wrongBy(ms, meanwhile = async () => {}) {
      await world.idle();
      clock.now = () => rightTime() + ms;
      await sweep();
      await meanwhile();
      await world.idle();
      clock.now = rightTime;
      await sweep();
    },
    /** In order of the time on each. */
    received: async () => (await world.alice.delivered()).sort(),
  });
}

const daily = (hour) => ({ schedule: { kind: 'cron', expr: `0 ${hour} * * *` }, reminder: 'Pills' });

test('after a clock that was 25 days fast, each kind of schedule runs at its time, also across a restart', async () => {
  const { alice, wrongBy, live, received, restart } = await worldWithWrongClock();
  await alice.addSchedule(daily(7));
  await alice.addSchedule({ schedule: { kind: 'at', at: '2026-03-03T12:00' }, reminder: 'Dentist' });
  const far = await alice.addSchedule({ schedule: { kind: 'at', at: '2026-06-01T12:00' }, reminder: 'June' });

  await wrongBy(25 * DAY, async () => {
    await alice.addSchedule({ schedule: { kind: 'every', everyMs: 30 * HOUR }, reminder: 'Water' });
    await restart();
  });
  await live(2 * DAY);

  expect(await received()).toEqual([
    '03-03T07:00 Pills',
    '03-03T12:00 Dentist',
    '03-03T15:00 Water',
    '03-04T07:00 Pills',
    expect.stringMatching(/^03-27T09:00 I missed your reminder “Dentist”/),
  ]);
  expect((await alice.get(`${A}/schedules/${far.id}`)).nextRunAt).toBe(far.nextRunAt);
});

test.each([
  ['a minute fast', 20 * SECOND, MINUTE],
  ['two hours fast', 90 * MINUTE, 2 * HOUR],
  ['25 days slow', -10 * MINUTE, -25 * DAY],
  ['back in the last outage', -10 * MINUTE, -3 * DAY - 2 * HOUR],
])('a clock that is %s for a moment fires no occurrence twice', async (_, beforeNoon, error) => {
  const { alice, wrongBy, live, pass, clock } = await worldWithWrongClock();
  await pass(7 * DAY);
  const schedule = await alice.addSchedule(daily(12));
  await live(Date.parse('2026-03-09T12:00Z') - beforeNoon - clock.now());

  await wrongBy(error);
  await live(DAY + 3 * HOUR);

  const delivered = (await alice.runsOf(schedule)).filter(({ status }) => status === 'delivered');
  expect(delivered.map(({ scheduledAt }) => scheduledAt.slice(5, 16))).toEqual([
    '03-09T12:00',
    '03-10T12:00',
  ]);
});

test('a clock that was fast from the first start is believed an hour after it is set back', async () => {
  const { alice, clock, app, pass } = await newWorld();
  const fastTime = clock.now.bind(clock);
  const { id } = await alice.addSchedule(daily(7));
  await pass(0);
  const nextAfter = async (ms) => {
    clock.now = () => fastTime() - 25 * DAY + ms;
    await app.sweep();
    return (await alice.get(`${A}/schedules/${id}`)).nextRunAt.slice(5, 16);
  };

  expect([await nextAfter(0), await nextAfter(HOUR)]).toEqual(['03-03T07:00', '02-06T07:00']);
});

test.each([
  ['a standing item, which goes dormant', '- Look at the tide', 40 * MINUTE, 1],
  ['an item with a cadence, which has its beat', '- Tide, every 6 hours', DAY, 4],
  ['an item with a clock time', '- Tide at 08:30', DAY, 1],
])('the heartbeat recovers for %s', async (_, checklist, ms, beats) => {
  const { alice, model, wrongBy, live } = await worldWithWrongClock();
  model.small = reading({ 'every 6 hours': every(360), '08:30': { kind: 'routine', cron: ['30 8 * * *'] } });
  await alice.write('HEARTBEAT.md', checklist);
  await live(2 * MINUTE);

  await wrongBy(25 * DAY);
  model.requests.length = 0;
  await live(ms);

  expect(model.requests.map(kindOf)).toEqual(Array(beats).fill('beat'));
});

test('a follow-up that expired under the wrong clock is made, and the brief and a held message come', async () => {
  const { alice, model, wrongBy, live, received } = await worldWithWrongClock();
  const window = { from: '2026-03-03T17:00', until: '2026-03-05T20:00', confidence: 0.9 };
  const commitments = [{ kind: 'open_loop', text: 'interview', followUp: 'How was it?', ...window }];
  model.small = smallModel({ facts: [], commitments });
  await alice.patch('/v1/me', { morningBrief: '07:00', quietHours: { start: '09:30', end: '11:00' } });
  await alice.addTask({ title: 'Tax form', dueAt: '2026-03-05' });
  model.will(say('Good luck.'));
  await alice.ask('I have an interview');
  await live(HOUR);
  model.will(use('message', { message: 'Held' }), say('Sent.'));
  await alice.ask('Tell me later');

  await wrongBy(25 * DAY + 30 * MINUTE, () => alice.ask('Hello'));
  await live(DAY + 8 * HOUR);

  expect((await received()).filter((line) => line < '03-27')).toEqual([
    '03-02T11:00 Held',
    expect.stringMatching(/^03-03T07:00 \*\*Due/),
    '03-03T17:00 How was it?',
  ]);
});

test('a dream and a review that were armed under the wrong clock come that night, and a waiting turn goes on', async () => {
  const world = await worldWithWrongClock();
  const { alice, model, wrongBy, live, logs } = world;
  model.small = smallModel({ facts: [], breaches: [] });
  model.will(use('write', { path: 'before.md', content: 'x' }));
  await alice.ask('Write');
  let run;

  await wrongBy(25 * DAY, async () => {
    model.will(use('write', { path: 'memory/2026-03-02.md', content: '- Likes tea' }));
    await alice.ask('Note that');
    model.will(httpError(429, 'rate_limit_error', { retryAfter: '600' }));
    run = await alice.send('And now?');
  });
  const dreaming = () => world.scope().records.get(DreamingRecord, 'of/main/dreaming');
  await live(HOUR);
  expect(await alice.get(`/v1/runs/${run.id}`)).toMatchObject({ status: 'succeeded' });
  expect((await dreaming()).dueAt).toBe(Date.parse('2026-03-03T03:00Z'));
  model.will(use('write', { path: 'after.md', content: 'x' }));
  await alice.ask('Write again');
  await live(DAY);

  expect(await dreaming()).toBeUndefined();
  expect((await alice.get(`${A}/reviews`)).items[0]).toMatchObject({
    at: '2026-03-02T23:00:00.000Z',
    actions: 1,
  });
  expect(logs.filter(({ event }) => event === 'clock.set_back')).toMatchObject([{ byMs: 25 * DAY }]);
});

test('a day of spending that began under the wrong clock ends at the next midnight', async () => {
  const { alice, wrongBy, pass, scope } = await worldWithWrongClock();
  const today = async () => (await readAccount(scope(), readSettings({}))).tally.day;

  await wrongBy(25 * DAY, () => alice.ask('Hello'));
  await alice.ask('Hello again');
  expect((await today()).usd).toBeGreaterThan(0);
  await pass(DAY);

  expect(await today()).toMatchObject({ period: '2026-03-03' });
});
