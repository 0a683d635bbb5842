import { expect, inject, test } from 'vitest';
import { DAY, MINUTE } from '../../lib/platform/clock.ts';
import { deliveringTwice, Fuse } from '../support/faults.ts';
import { HALF_HOUR, HALF_HOURLY, INBOX, newWatchWorld } from '../support/watching.ts';

/** moto is too slow for 336 checks, so on AWS the week is stepped through a day at a time. */
const isShort = () => Boolean(inject('moto'));

test('a half-hourly watch on an inbox that changes three times in a week makes four runs', async ({
  annotate,
}) => {
  const { alice, model, outside, watch, live, pass, shown } = await newWatchWorld();
  const schedule = await watch();
  await live(HALF_HOUR);

  for (let day = 1; day <= 7; day++) {
    if (day % 2 === 0) outside.mail += `\nMail of day ${day}`;
    await (isShort() ? pass(DAY) : live(DAY));
  }

  const runs = (await alice.runsOf(schedule)).filter(({ runId }) => runId);
  expect(runs.map(({ status }) => status)).toEqual(Array(4).fill('succeeded'));
  expect(await alice.inbox()).toEqual(['Mail of day 2', 'Mail of day 4', 'Mail of day 6']);
  expect(outside.calls).toHaveLength(2 + (isShort() ? 7 : 336));
  expect((await shown(schedule)).checks).toMatchObject({ unchanged: isShort() ? 1 : 95, failing: null });
  expect(model.requests).toHaveLength(7);
  await annotate(
    `${model.requests.length} calls, ${Buffer.byteLength(JSON.stringify(model.requests))} bytes`,
  );
}, 600_000);

test('a watched command and a watched page are read where background work runs', async () => {
  const { alice, outside, watch, checks } = await newWatchWorld();
  await alice.write('stock.csv', 'nails,1\n');
  await watch({ tool: 'bash', input: { command: 'cut -d, -f1 stock.csv' } });
  await watch({ tool: 'web_fetch', input: { url: `${outside.url}/price` } });

  await alice.write('stock.csv', 'nails,2\nscrews,5\n');
  outside.pages['/price'] = '<p>Now 49</p>';
  await checks();

  expect((await alice.inbox()).sort()).toEqual(['Now 49', 'screws']);
});

test('with a kill after each write, every change is told once', async () => {
  const fuse = new Fuse();
  const world = await newWatchWorld({
    around: (name, call) => fuse.around(name, () => deliveringTwice(name, call)),
  });
  const { alice, outside, clock } = world;
  await alice.patch('/v1/me', { maxMessagesPerDay: 1000 });
  const schedule = await alice.addSchedule({
    schedule: HALF_HOURLY,
    message: 'Tell me of new mail',
    watch: INBOX,
  });
  const start = clock.now();
  await world.live(2 * HALF_HOUR - 1);
  const sent = [];

  // A quiet check follows each change, so that the inbox does not count as one that differs every time.
  for (let write = 1, crashed = true; crashed; write += isShort() ? 5 : 1) {
    sent.push(`Mail ${write}`);
    outside.mail = ['No mail.', ...sent].join('\n');
    clock.moveTo(clock.now() + 1);
    await world.takeTimers();
    fuse.blowAfter(write);
    await world.deliverTimer({ user: 'alice', key: `of/main/schedule/live/${schedule.id}`, at: clock.now() });
    await Promise.race([fuse.blowing, world.idle()]);
    crashed = fuse.blown;
    await world.kill(fuse, MINUTE);
    await world.live(start + (sent.length + 1) * 2 * HALF_HOUR - 1 - clock.now());
  }

  expect(sent.length).toBeGreaterThan(isShort() ? 3 : 15);
  expect(await alice.inbox()).toEqual(sent);
  expect(await world.statuses(schedule)).toEqual(Array(sent.length + 1).fill('succeeded'));
});
