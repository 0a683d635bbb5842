import { expect, test } from 'vitest';
import { MINUTE } from '../../lib/platform/clock.ts';
import { newBrowser } from '../support/browser.ts';
import { A } from '../support/client.ts';
import { collect } from '../support/collect.ts';
import { startEmbeddings } from '../support/embedders.ts';
import { Fuse } from '../support/faults.ts';
import { allOf, latch, use } from '../support/scripts.ts';
import { newWorld } from '../support/world.ts';

async function remainsOf({ platform }) {
  const rows = await platform.table.range('user/alice', { prefix: '' });
  const blobs = await collect(platform.blobs('users/alice/').list(''));
  const versions = await collect(platform.blobs('users/alice/agents/main/workspace/').versions('MEMORY.md'));
  // What was spent is the user's, and still counts towards their caps.
  return [...rows, ...blobs, ...versions]
    .map(({ key, id }) => key ?? id)
    .filter((key) => !/^(spending$|requests$|usage\/)/.test(key));
}

test('deleting an agent in mid-turn stops the turn and leaves nothing, and main comes back new', async () => {
  const world = await newWorld();
  const { alice, model } = world;
  const run = await alice.ask(`A long secret. ${'x'.repeat(90_000)}`);
  const slow = latch();
  model.will(use('write', { path: 'late.md', content: 'late' }, { hold: slow.opened }));
  await alice.send('Still going');
  await expect.poll(() => model.requests).toHaveLength(2);

  expect((await alice.request('DELETE', A)).status).toBe(204);
  slow.open();
  await world.idle();

  expect(await remainsOf(world)).toEqual([]);
  expect((await alice.request('GET', `/v1/runs/${run.id}`)).status).toBe(404);
  await alice.ask('Hello');
  expect(allOf(model.requests.at(-1))).not.toContain('secret.');
});

test('a deletion that is cut short is completed', async () => {
  const fuse = new Fuse();
  const world = await newWorld({ around: fuse.around });
  await world.alice.ask('Hello');
  await world.idle();

  fuse.blowAfter(3);
  expect((await world.alice.request('DELETE', A)).status).toBe(503);
  await world.restart({ beforeStart: () => fuse.mend() });
  await world.pass(MINUTE);

  expect(await remainsOf(world)).toEqual([]);
});

test('an index that is being written when its agent is deleted does not stay', async () => {
  const [embeddings, slow] = [await startEmbeddings(), latch()];
  const world = await newWorld({ env: embeddings.env });
  embeddings.hold = slow.opened;
  await world.alice.write('memory/2026-03-02.md', 'A secret');
  const indexing = world.pass(MINUTE);
  await expect.poll(() => embeddings.asked).toBe(true);

  await world.alice.request('DELETE', A);
  slow.open();
  await indexing;

  expect(await remainsOf(world)).toEqual([]);
});

test('deleting an account leaves only its spending totals, though it is cut short, and takes nothing of another', async () => {
  const fuse = new Fuse();
  const world = await newWorld({ around: fuse.around, env: { WAKEFUL_FETCH_ALLOW: '127.0.0.1:1' } });
  const { alice } = world;
  const neighbour = await world.user('alice2');
  await neighbour.write('a.md', 'Mine');
  await alice.post('/v1/agents', { id: 'finn' });
  await alice.ask('Hello');
  await alice.addSchedule({ schedule: { kind: 'every', everyMs: 60 * MINUTE }, reminder: 'Stretch' });
  await alice.request('PUT', '/v1/skills/a/SKILL.md', { body: 'Mine' });
  await alice.request('PUT', `/v1/uploads/${(await alice.post('/v1/uploads', { size: 1 })).id}/parts/0`, {
    body: 'x',
  });
  await world.indexed();
  await alice.post('/v1/devices', newBrowser('http://127.0.0.1:1/push').device);

  fuse.blowAfter(9);
  expect((await alice.request('DELETE', '/v1/me')).status).toBe(503);
  await world.restart({ beforeStart: () => fuse.mend() });
  await world.pass(MINUTE);

  expect((await world.platform.table.range('user/alice', { prefix: '' })).map(({ key }) => key)).toEqual([
    'spending',
  ]);
  expect(await remainsOf(world)).toEqual([]);
  expect(await collect(world.platform.blobs('users/alice/skills/').versionedKeys())).toEqual([]);
  world.clock.moveTo(world.clock.now() + 120 * MINUTE);
  expect(await world.takeTimers()).toEqual([]);
  expect(await neighbour.versions('a.md')).toHaveLength(1);
});
