import { expect, inject, test } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../lib/platform/clock.ts';
import { A } from '../support/client.ts';
import { deliveringTwice, Fuse } from '../support/faults.ts';
import { askedIn, byKind, httpError, messagesOf, plan, resultsOf, say, use } from '../support/scripts.ts';
import { newWorld } from '../support/world.ts';

const HOURLY = { kind: 'cron', expr: '0 * * * *' };
const statusesOf = async (user, schedule) =>
  (await user.runsOf(schedule)).map(({ status, count, reason }) =>
    [status, reason, count > 1 && count].filter(Boolean).join(' '),
  );

test("a schedule made in chat runs in the user's zone, follows them, and is in the conversation when they answer", async () => {
  const world = await newWorld();
  const { alice, model } = world;
  await alice.patch('/v1/me', { timezone: 'Pacific/Auckland' });
  const add = {
    action: 'add',
    schedule: { kind: 'cron', expr: '0 15 * * 1-5' },
    message: 'Ask who picks up the kids',
  };
  model.otherwise = byKind({
    chat: say('OK'),
    wake: plan(use('message', { message: 'Who picks up the kids?' }), say('NO_REPLY')),
  });
  model.will(use('cron', add));

  const run = await alice.ask('Every weekday at 3, ask who picks up the kids');
  expect(resultsOf(model.requests[1])[0].content).toContain(
    'next: Tuesday 2026-03-03 15:00, Wednesday 2026-03-04 15:00',
  );
  expect(await alice.events(run)).toContainEqual(
    expect.objectContaining({ type: 'schedule', nextRunAt: '2026-03-03T02:00:00.000Z' }),
  );
  const fixed = await alice.addSchedule({
    schedule: { kind: 'cron', expr: '0 9 1 1 *', tz: 'Asia/Tokyo' },
    reminder: 'New year',
  });
  await world.live(DAY);
  await alice.ask('Me');
  expect(messagesOf(model.requests.at(-1))).toContain('you sent the user this:\nWho picks up the kids?');

  await alice.patch('/v1/me', { timezone: 'Europe/Berlin' });
  await world.live(DAY);
  expect(await alice.delivered()).toEqual([
    '03-03T02:00 Who picks up the kids?',
    '03-03T14:00 Who picks up the kids?',
  ]);
  expect(await alice.get(`${A}/schedules/${fixed.id}`)).toEqual(fixed);
});

test('with timers doubled or lost and a crash after each write, every occurrence comes once and the series goes on', async () => {
  const fuse = new Fuse();
  const world = await newWorld({
    around: (name, call) => fuse.around(name, () => deliveringTwice(name, call)),
  });
  const { alice, model, clock } = world;
  model.otherwise = plan(use('message', { message: 'From the run' }), say('Done'));
  const schedules = [
    await alice.addSchedule({ schedule: HOURLY, reminder: 'Fixed' }),
    await alice.addSchedule({ schedule: HOURLY, message: 'Speak' }),
  ];
  await alice.patch('/v1/me', { maxMessagesPerDay: 1000 });
  let hours = 0;

  // Each hour has some forty writes. moto is too slow for them all.
  for (let write = 1, crashed = true; crashed; write += inject('moto') ? 5 : 1) {
    await world.live(++hours * HOUR - (clock.now() - Date.parse('2026-03-02T09:00Z') + 1));
    clock.moveTo(clock.now() + 1);
    const armed = await world.takeTimers();
    const keys = schedules.map(({ id }) => ({
      user: 'alice',
      key: `of/main/schedule/live/${id}`,
      at: clock.now(),
    }));
    const timers = inject('moto') ? armed : keys;
    fuse.blowAfter(write);
    const delivering = Promise.allSettled(
      hours % 3 === 0 ? [world.app.sweep()] : [...timers, ...timers].map(world.deliverTimer),
    );
    await delivering.then(() => Promise.race([fuse.blowing, world.idle()]));
    crashed = fuse.blown || hours % 3 === 0;
    await world.kill(fuse);
  }
  await world.live(30 * MINUTE);

  const inbox = await alice.inbox();
  expect(hours).toBeGreaterThan(inject('moto') ? 4 : 20);
  expect(['Fixed', 'From the run'].map((text) => inbox.filter((one) => one === text).length)).toEqual([
    hours,
    hours,
  ]);
  expect(await statusesOf(alice, schedules[0])).toEqual(Array(hours).fill('delivered'));
  expect(await statusesOf(alice, schedules[1])).toEqual(Array(hours).fill('succeeded'));
});

test('after an outage there is at most one catch-up, and what was too late is recorded as missed', async () => {
  const world = await newWorld();
  const { alice } = world;
  const hourly = await alice.addSchedule({ schedule: HOURLY, reminder: 'Hourly' });
  const daily = await alice.addSchedule({
    schedule: { kind: 'cron', expr: '0 11 * * *' },
    reminder: 'Daily',
  });
  const once = await alice.addSchedule({
    schedule: { kind: 'at', at: '2026-03-02T11:00' },
    reminder: 'Call now',
    name: 'The call',
  });

  await world.pass(13 * HOUR + 20 * MINUTE);

  expect((await alice.inbox()).sort()).toEqual([
    'Hourly',
    expect.stringMatching(/^I missed your reminder “The call”, set for Mon 2 Mar, 11:00/),
  ]);
  expect(await statusesOf(alice, hourly)).toEqual(['missed late 12', 'delivered']);
  expect([await statusesOf(alice, daily), await statusesOf(alice, once)]).toEqual([
    ['missed late'],
    ['missed late'],
  ]);
  expect(await alice.get(`${A}/schedules/${daily.id}`)).toMatchObject({
    nextRunAt: '2026-03-03T11:00:00.000Z',
  });
  expect(world.model.requests).toEqual([]);
});

test('a schedule can be paused, run now, resumed and removed, and leaves no timer behind', async () => {
  const world = await newWorld();
  const { alice } = world;
  const made = await alice.addSchedule({ schedule: { kind: 'every', everyMs: HOUR }, reminder: 'Stretch' });
  const path = `${A}/schedules/${made.id}`;

  expect(await alice.patch(path, { enabled: false })).toMatchObject({ enabled: false, nextRunAt: null });
  await world.live(3 * HOUR + MINUTE);
  await alice.post(`${path}/run`);
  await alice.patch(`${A}/schedules/stretch`, { enabled: true, reminder: 'Stand' });
  await world.live(HOUR + 5 * MINUTE);
  await alice.request('DELETE', path);
  await world.live(MINUTE);

  expect(await alice.delivered()).toEqual(['03-02T12:01 Stretch', '03-02T13:00 Stand']);
  expect(await world.nextDue()).toBeUndefined();
});

test('a schedule that keeps failing backs off, says so once, and recovers', async () => {
  const world = await newWorld();
  const { alice, model } = world;
  model.otherwise = httpError(400, 'invalid_request_error');
  const made = await alice.addSchedule({
    schedule: { kind: 'every', everyMs: 10 * MINUTE },
    message: 'Check the tide',
  });

  await world.live(55 * MINUTE);
  model.otherwise = say('Low');
  await world.live(HOUR);

  const rested = Array(5).fill('missed backing_off');
  expect(await statusesOf(alice, made)).toEqual([
    'failed',
    'failed',
    'failed',
    rested[0],
    'failed',
    ...rested,
    'succeeded',
  ]);
  expect(await alice.inbox()).toEqual([expect.stringContaining('has failed 2 times in a row')]);
  expect(askedIn(model.requests[0])).toContain('Check the tide');
});
