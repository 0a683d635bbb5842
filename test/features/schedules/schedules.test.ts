import { expect, test } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../../lib/platform/clock.ts';
import { Fault } from '../../../lib/platform/fault.ts';
import { A } from '../../support/client.ts';
import { latch, plan, resultsOf, say, use } from '../../support/scripts.ts';
import { countingReads } from '../../support/tasks.ts';
import { newWorld } from '../../support/world.ts';

test('a bad schedule is refused with its cause, for the client as for the model, and nothing is stored', async () => {
  const { alice, model } = await newWorld();
  const cases = [
    [{ kind: 'cron', expr: 'every day' }, /five fields/],
    [{ kind: 'cron', expr: '2026-03-09T09:00:00' }, /five fields/],
    [{ kind: 'cron', expr: '61 9 * * *' }, /malformed.*minute/],
    [{ kind: 'cron', expr: '0 9 * * FUNDAY' }, /malformed/],
    [{ kind: 'cron', expr: '*/0 9 * * *' }, /malformed/],
    [{ kind: 'cron', expr: '0 9 * * *', tz: 'Mars/Olympus' }, /tz: must be an IANA time zone/],
    [{ kind: 'cron', expr: '0 9 30 2 *' }, /never comes/],
    [{ kind: 'cron', expr: '* * * * * *' }, /at most once a minute/],
    [{ kind: 'every', everyMs: 59_999 }, /at most once a minute/],
    [{ kind: 'at', at: '2026-03-01T09:00Z' }, /in the past/],
    [{ kind: 'at', at: '2026-04-31T09:00' }, /not a real date/],
  ];

  for (const [schedule, cause] of cases) {
    const { body } = await alice.request('POST', `${A}/schedules`, { json: { schedule, reminder: 'x' } });
    expect(body).toMatchObject({ status: 400, detail: expect.stringMatching(cause) });
  }
  for (const payload of [{}, { reminder: 'x', message: 'y' }, { reminder: 'NO_REPLY' }])
    expect(
      (
        await alice.request('POST', `${A}/schedules`, {
          json: { schedule: { kind: 'every', everyMs: DAY }, ...payload },
        })
      ).status,
    ).toBe(400);
  model.will({
    tools: cases.map(([schedule]) => ({ name: 'cron', input: { action: 'add', schedule, reminder: 'x' } })),
  });
  await alice.ask('Go');

  expect(resultsOf(model.requests[1])).toMatchObject(
    cases.map(([, cause]) => ({ is_error: true, content: expect.stringMatching(cause) })),
  );
  expect((await alice.get(`${A}/schedules`)).items).toEqual([]);
});

test('a schedule whose timer cannot be armed is not stored', async () => {
  const { alice } = await newWorld({
    around: (name, call) => (name === 'arm' ? Promise.reject(new Fault('unavailable', 'Down.')) : call()),
  });

  const { status } = await alice.request('POST', `${A}/schedules`, {
    json: { schedule: { kind: 'every', everyMs: DAY }, reminder: 'x' },
  });

  expect([status, (await alice.get(`${A}/schedules`)).items]).toEqual([503, []]);
});

test('the model can list, change, run and remove, and a one-off is kept once it has run', async () => {
  const { alice, model, live } = await newWorld();
  const cron = (input) => use('cron', input);
  model.will(
    cron({ action: 'add', name: 'tea', schedule: { kind: 'at', inMinutes: 90 }, reminder: 'Tea' }),
    cron({ action: 'add', name: 'junk', schedule: { kind: 'every', everyMs: HOUR }, reminder: 'Junk' }),
    cron({ action: 'update', id: 'tea', reminder: 'Green tea' }),
    cron({ action: 'run', id: 'junk' }),
    cron({ action: 'remove', id: 'junk' }),
    cron({ action: 'list' }),
  );

  await alice.ask('Go');
  await live(3 * HOUR);

  expect(resultsOf(model.requests.at(-1)).at(-1).content).toMatch(
    /^sch_\w+ "tea": reminder "Green tea"; next: Monday 2026-03-02 10:30 \(UTC\)$/,
  );
  expect(await alice.delivered()).toEqual(['03-02T09:00 Junk', '03-02T10:30 Green tea']);
  expect((await alice.get(`${A}/schedules`)).items).toMatchObject([{ name: 'tea', nextRunAt: null }]);
});

test('a scheduled run cannot schedule more runs, and does not overlap itself', async () => {
  const { alice, model, clock, app, idle } = await newWorld();
  const slow = latch();
  model.otherwise = plan(
    use('cron', { action: 'add', schedule: { kind: 'every', everyMs: MINUTE }, message: 'Again' }),
    say('Done', { hold: slow.opened }),
  );
  const made = await alice.addSchedule({ schedule: { kind: 'every', everyMs: MINUTE }, message: 'Go' });

  for (const _ of [1, 2]) {
    clock.moveTo(clock.now() + MINUTE);
    await app.sweep();
  }
  slow.open();
  await idle();

  expect(await alice.runsOf(made)).toMatchObject([
    { status: 'succeeded' },
    { status: 'missed', reason: 'still_running' },
  ]);
  expect((await alice.get(`${A}/schedules`)).items).toHaveLength(1);
});

test('a sweep reads the same however many users have nothing due', async () => {
  const reads = countingReads();
  const world = await newWorld({ around: reads.around, working: false });
  await world.alice.addSchedule({ schedule: { kind: 'every', everyMs: HOUR }, reminder: 'x' });
  const sweep = () => reads.during(() => world.pass(HOUR));
  await sweep();
  const [alone, afterOne] = [await sweep(), await sweep()];

  for (let index = 0; index < 20; index++)
    await (await world.user(`user${index}`)).addSchedule({
      schedule: { kind: 'every', everyMs: 30 * DAY },
      reminder: 'x',
    });

  // With no worker, each hour leaves one more parcel that is due.
  expect((await sweep()) - afterOne).toBe(afterOne - alone);
});

test('a change of zone neither doubles an occurrence nor loses one', async () => {
  const { alice, live } = await newWorld();
  await alice.patch('/v1/me', { timezone: 'Europe/Berlin' });
  await alice.addSchedule({ schedule: { kind: 'cron', expr: '0 11 * * *' }, reminder: 'Daily' });
  await alice.addSchedule({ schedule: { kind: 'cron', expr: '0 17 2 * *' }, reminder: 'Monthly' });
  await live(90 * MINUTE);

  await alice.patch('/v1/me', { timezone: 'Europe/London' });
  await live(2 * HOUR);
  await alice.patch('/v1/me', { timezone: 'Asia/Tokyo' });
  await live(DAY);

  expect(await alice.delivered()).toEqual(['03-02T10:00 Daily', '03-02T12:30 Monthly', '03-03T02:00 Daily']);
});

test('an occurrence whose timer comes three times at once is logged once', async () => {
  const world = await newWorld();
  const { alice, clock, logs } = world;
  const { id } = await alice.addSchedule({ schedule: { kind: 'every', everyMs: HOUR }, reminder: 'Stretch' });
  clock.moveTo(clock.now() + HOUR);
  const timer = { user: 'alice', key: `of/main/schedule/live/${id}`, at: clock.now() };

  await Promise.all([timer, timer, timer].map(world.deliverTimer));

  expect(logs.filter(({ event }) => event === 'schedule.fired')).toMatchObject([
    { status: 'posted', count: 1, lateMs: 0 },
  ]);
});
