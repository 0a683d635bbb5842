import { expect, test } from 'vitest';
import { DAY, HOUR } from '../../lib/platform/clock.ts';
import { A } from '../support/client.ts';
import { kindOf, say } from '../support/scripts.ts';
import { reading, smallModel } from '../support/small-model.ts';
import { newWorld } from '../support/world.ts';

test('30 days with nothing pending call no model and leave no row, for a new user and for one who chatted the week before', async () => {
  const world = await newWorld();
  const { alice, model } = world;
  model.small = smallModel({ facts: [], actions: [] });
  await (await world.user('newcomer')).get(A);
  await alice.ask('I like long walks');
  await world.live(7 * DAY);
  const calls = () => model.requests.length + model.smallRequests.length;
  const before = calls();

  expect(await world.nextDue()).toBeUndefined();
  await world.live(30 * DAY);

  expect(calls()).toBe(before);
  expect(await alice.get(`${A}/heartbeat`)).toMatchObject({
    nextBeatAt: null,
    lastBeat: null,
    lastLook: { skipped: 'nothing_pending' },
  });
});

test('an idle day with three standing items takes one reading and five small beats', async () => {
  const world = await newWorld();
  const { alice, model } = world;
  model.otherwise = say('HEARTBEAT_OK');
  model.small = reading();
  await alice.write(
    'HEARTBEAT.md',
    '- Anything urgent in the mail?\n- Is a meeting coming up?\n- Will it rain?\n',
  );

  await world.live(24 * HOUR);

  const sizes = model.requests.map((request) => Buffer.byteLength(JSON.stringify(request)));
  expect(model.requests.map((request) => [kindOf(request), request.model])).toEqual(
    Array(5).fill(['beat', 'claude-haiku-5-5']),
  );
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThanOrEqual(25_000);
  expect([model.smallRequests.length, await alice.inbox()]).toEqual([1, []]);
});
