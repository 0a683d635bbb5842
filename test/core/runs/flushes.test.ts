import { expect, test } from 'vitest';
import { Fault } from '../../../lib/platform/fault.ts';
import { MAX_TRANSACTION_WRITES } from '../../../lib/platform/table.ts';
import { shownText } from '../../support/client.ts';
import { latch, say, use } from '../../support/scripts.ts';
import { newWorld } from '../../support/world.ts';

const keysOf = ([, writes]) => writes.map((write) => write.row?.key ?? write.key);
const endsTurn = (name, args) =>
  name === 'transact' && keysOf(args).some((key) => /history\/.*\.1$/.test(key));
const callsBooked = async (user) =>
  (await user.get('/v1/usage')).items.reduce((sum, { modelCalls }) => sum + modelCalls, 0);

test('a plain turn waits for three flushes: its message, its start, and its reply with its cost and its end', async () => {
  const flushed = [];
  const world = await newWorld({
    around(name, call, args) {
      if (name === 'put' || name === 'delete') flushed.push([args[0]]);
      // Text that is streamed before the reply is complete has a flush of its own, which the turn does not wait for.
      const isText = name === 'transact' && args[1].length === 2 && keysOf(args)[1].includes('/events/');
      if (name === 'transact' && !args[2]?.transient && !isText) flushed.push(keysOf(args));
      return call();
    },
  });
  await world.alice.ask('Hello');
  await world.idle();
  flushed.length = 0;
  world.model.will(say('Ordered.'));

  const run = await world.alice.ask('Order ferns');
  await world.idle();

  expect(flushed).toEqual([
    expect.arrayContaining(['of/main/history/main/0000000002.0']),
    expect.arrayContaining([`run/${run.id}/state`]),
    expect.arrayContaining(['spending', 'of/main/history/main/0000000002.1', `run/${run.id}/state`]),
  ]);
  const events = await world.alice.events(run);
  expect(shownText(events)).toBe('Ordered.');
  expect(events.map(({ id }) => id)).toEqual(events.map((_, index) => index + 1));
});

test('a reply is paid for once and booked once, whatever becomes of the transaction that ends its turn', async () => {
  const outage = () => Promise.reject(new Fault('unavailable', 'The table is away.'));
  const mishaps = {
    refused: outage,
    unanswered: (call) => call().then(outage),
    // Another call of the user's is booked first.
    async contended(call, [partition]) {
      const row = await world.platform.table.get(partition, 'spending');
      await world.platform.table.transact(partition, [{ kind: 'put', row: { ...row, version: 'another' } }]);
      return call();
    },
  };
  const coming = [];
  const world = await newWorld({
    around: (name, call, args) =>
      endsTurn(name, args) && coming.length > 0 ? coming.pop()(call, args) : call(),
  });

  for (const [name, mishap] of Object.entries(mishaps)) {
    const user = await world.user(name);
    coming.push(mishap);
    world.model.will(say(name));
    const { id } = await user.send('Order ferns');
    await world.idle();

    expect([coming, (await user.ended({ id })).reply, await callsBooked(user)]).toEqual([[], name, 1]);
  }
  expect(world.model.requests).toHaveLength(3);
});

test('a turn of fifteen messages leaves room in its last transaction for what any feature adds', async () => {
  const sizes = [];
  const world = await newWorld({
    around(name, call, args) {
      if (endsTurn(name, args)) sizes.push(args[1].length);
      return call();
    },
  });
  const { alice, model } = world;
  const slow = latch();
  model.will(use('ls', {}, { hold: slow.opened }), say('Ordered.'));
  const first = await alice.send('Order ferns');
  await expect.poll(() => model.requests).toHaveLength(1);
  for (let more = 1; more < 15; more++) await alice.send(`And moss number ${more}`);
  slow.open();
  await alice.ended(first);

  // Ten calls that wait, a push, a chat service and the model's health take about twenty writes more.
  expect(sizes).toEqual([expect.toSatisfy((size) => size + 20 <= MAX_TRANSACTION_WRITES)]);
  expect((await alice.read('handoff.md')).match(/moss number \d+/g)).toHaveLength(14);
});
