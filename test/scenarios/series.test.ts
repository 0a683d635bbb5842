import { buffer } from 'node:stream/consumers';
import { expect, inject, test } from 'vitest';
import { HOUR, iso, MINUTE } from '../../lib/platform/clock.ts';
import { setPaused } from '../../lib/platform/pausing.ts';
import { paired } from '../channels/telegram/paired.ts';
import { newBrowser } from '../support/browser.ts';
import { A } from '../support/client.ts';
import { Fuse } from '../support/faults.ts';
import { serve } from '../support/loopback.ts';
import { messagesOf, say } from '../support/scripts.ts';
import { newWorld } from '../support/world.ts';

const HOURLY = { kind: 'cron', expr: '0 * * * *' };

test('with a crash after each write, every reply is delivered once and is the note of the next run', async () => {
  const fuse = new Fuse();
  const world = await newWorld({ around: fuse.around });
  const { alice, model, clock } = world;
  model.otherwise = (request) =>
    say(`Count ${Number(/"Count (\d+)"\n<\/wakeful>/.exec(messagesOf(request))?.[1] ?? 0) + 1}`);
  await alice.addSchedule({ schedule: HOURLY, message: 'Count on', deliver: 'reply' });
  await alice.patch('/v1/me', { maxMessagesPerDay: 1000, quietHours: null });
  const start = clock.now();
  let hours = 0;

  // moto is too slow for every write.
  for (let write = 1, crashed = true; crashed; write += inject('moto') ? 5 : 1) {
    await world.live(start + ++hours * HOUR - 1 - clock.now());
    fuse.blowAfter(write);
    await Promise.race([fuse.blowing, world.pass(1).catch(() => undefined)]);
    crashed = fuse.blown;
    await world.kill(fuse);
  }
  await world.live(30 * MINUTE);

  expect(hours).toBeGreaterThan(inject('moto') ? 2 : 10);
  expect(await alice.inbox()).toEqual(Array.from({ length: hours }, (_, index) => `Count ${index + 1}`));
});

test('in a pause reminders reach the inbox, the phone and the chat, and what it holds back is put down to it', async () => {
  const pushes = [];
  const url = await serve(async (request, response) =>
    response.end(String(pushes.push(await buffer(request)))),
  );
  const world = await paired({ features: [] }, { WAKEFUL_FETCH_ALLOW: new URL(url).host });
  const { alice, model, clock, bot, pass } = world;
  const browser = newBrowser(`${url}/push`);
  await alice.post('/v1/devices', browser.device);
  const at = (ms) => ({ kind: 'at', at: iso(clock.now() + ms) });
  await alice.addSchedule({ schedule: at(30 * MINUTE), reminder: 'Pills' });
  await alice.addSchedule({ schedule: at(40 * MINUTE), reminder: 'Tea' });
  await alice.addSchedule({ schedule: at(30 * MINUTE), name: 'Train', message: 'Check my train' });
  const hourly = await alice.addSchedule({ schedule: HOURLY, message: 'Check the river' });
  const manual = await alice.addSchedule({ schedule: HOURLY, message: 'By hand', enabled: false });

  await setPaused(world.platform, true);
  await pass(30 * MINUTE);
  // The second reminder's timer is lost, and the sweep makes up for it.
  clock.moveTo(clock.now() + 15 * MINUTE);
  await world.takeTimers();
  for (const minutes of [0, 15, 60, 70]) await pass(minutes * MINUTE);

  expect(await alice.delivered()).toEqual(['03-02T09:30 Pills', '03-02T09:45 Tea']);
  expect(pushes.map((push) => browser.read(push).body)).toEqual(['Pills', 'Tea']);
  expect(bot.sent.map(({ text }) => text)).toEqual(['Pills', 'Tea']);
  await alice.post(`${A}/schedules/${manual.id}/run`);
  await pass(11 * MINUTE);
  expect([...model.requests, ...model.smallRequests]).toEqual([]);
  const checkup = await alice.post(`${A}/doctor?wait=50`, {});
  expect(JSON.stringify(checkup)).toMatch(
    /is late, because the operator paused.*is waiting, because the operator/,
  );

  await setPaused(world.platform, false);
  await pass(MINUTE);
  expect(await alice.runsOf(hourly)).toMatchObject([
    { status: 'missed', reason: 'paused', count: 2 },
    { status: 'succeeded', scheduledAt: '2026-03-02T12:00:00.000Z' },
  ]);
  expect((await alice.get('/v1/inbox')).items[0]).toMatchObject({
    code: 'schedule_missed_in_pause',
    text: expect.stringMatching(/“Train”.*had paused background work/),
  });

  await pass(3 * HOUR);
  expect((await alice.get(`${A}/schedules/${hourly.id}/runs`)).items[1].reason).toBe('late');
});
