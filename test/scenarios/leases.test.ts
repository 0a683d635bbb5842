import { expect, test } from 'vitest';
import { FEATURES } from '../../lib/app.ts';
import { createApp } from '../../lib/core/create-app.ts';
import { readSettings } from '../../lib/core/runs/settings.ts';
import { anthropicModel } from '../../lib/model/anthropic.ts';
import { MINUTE } from '../../lib/platform/clock.ts';
import { echo, latch, plan, say, use } from '../support/scripts.ts';
import { newWorld } from '../support/world.ts';

const RING = { user: 'alice', agent: 'main', session: 'main', hops: 0 };
const LONG_SHIFT = { signal: new AbortController().signal, timeLeftMs: () => 15 * MINUTE };

/** Workers that share storage as Lambda functions do, each started by hand. */
async function withRivalWorkers() {
  const world = await newWorld({ working: false });
  const platform = { ...world.platform, exclusive: false };
  const worker = createApp(platform, readSettings({}), FEATURES).worker(
    anthropicModel(platform.secrets, world.model.url),
  );
  return { ...world, work: () => worker(RING, LONG_SHIFT) };
}

test('a ring that meets a live lease is turned away, and its message is still answered', async () => {
  const { alice, model, work } = await withRivalWorkers();
  const slow = latch();
  model.will(say('First', { hold: slow.opened }), echo);
  await alice.send('one');
  const first = work();
  await expect.poll(() => model.requests).toHaveLength(1);

  await alice.send('two');
  await work();
  expect(model.requests).toHaveLength(1);
  slow.open();
  await first;

  expect(await alice.history()).toEqual(['user: one', 'assistant: First', 'user: two', 'assistant: Re: two']);
});

test('a worker that outlives its lease can write nothing', async () => {
  const { alice, model, work, clock } = await withRivalWorkers();
  const [stalled, rival] = [latch(), latch()];
  model.will(use('write', { path: 'zombie.md', content: 'late' }, { hold: stalled.opened }), {
    hold: rival.opened,
    text: 'Rival',
  });
  await alice.send('Go');
  const zombie = work();
  await expect.poll(() => model.requests).toHaveLength(1);

  clock.moveTo(clock.now() + MINUTE);
  const successor = work();
  await expect.poll(() => model.requests).toHaveLength(2);
  stalled.open();
  await zombie;
  rival.open();
  await successor;

  expect(await alice.read('zombie.md')).toBeUndefined();
  expect(await alice.history()).toEqual(['user: Go', 'assistant: Rival']);
});

test('a worker near its deadline hands over, and after ten hops leaves the chain to the sweep', async () => {
  const hops = [];
  const around = (name, call, [ring]) => {
    if (name === 'ring') hops.push(ring.hops);
    return call();
  };
  const world = await newWorld({ around, deadline: (given) => ({ ...given, timeLeftMs: () => MINUTE }) });
  world.platform.exclusive = false;
  world.model.otherwise = plan(...Array.from({ length: 6 }, () => use('ls', {})), say('Done'));

  const run = await world.alice.send('Go');
  await world.idle();
  expect(hops).toEqual([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10]);
  expect(await world.alice.get(`/v1/runs/${run.id}`)).toMatchObject({ status: 'running' });
  await world.pass(MINUTE);

  expect(await world.alice.ended(run)).toMatchObject({ status: 'succeeded', usage: { modelCalls: 7 } });
});
