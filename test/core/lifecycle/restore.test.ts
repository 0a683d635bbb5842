import { expect, test } from 'vitest';
import { restoreUser } from '../../../lib/core/lifecycle/restore.ts';
import { post } from '../../../lib/core/outbox/outbox.ts';
import { withCore } from '../../../lib/core/parts.ts';
import { HOUR, MINUTE } from '../../../lib/platform/clock.ts';
import { A } from '../../support/client.ts';
import { latch, say, use } from '../../support/scripts.ts';
import { newPlatform } from '../../support/storage.ts';
import { newWorld } from '../../support/world.ts';

/** Copies Alice's rows now, and returns a function that puts them back. */
async function backUp({ platform, features, clock }) {
  const backup = { table: (await newPlatform()).table, takenAt: clock.now() };
  for (const row of await platform.table.range('user/alice', { prefix: '' }))
    await backup.table.transact('user/alice', [{ kind: 'put', row }]);
  return () => restoreUser(platform, withCore(features), backup, 'alice');
}

async function withHeldMessage() {
  const world = await newWorld();
  await world.alice.patch('/v1/me', { quietHours: { start: '08:00', end: '12:00' } });
  const user = world.scope();
  const message = {
    agent: 'main',
    session: 'main',
    kind: 'message',
    text: 'The parcel has come.',
    trust: 'trusted',
  };
  await world.alice.get(A);
  await user.records.commit([post(user, message)]);
  await world.idle();
  const texts = async (path) => (await world.alice.get(path)).items.map(({ text }) => text);
  expect(await texts('/v1/inbox/held')).toEqual(['The parcel has come.']);
  return { world, texts, restore: await backUp(world) };
}

test('a restore runs no turn and no approved call again', async () => {
  const world = await newWorld();
  const { alice, model, idle, pass } = world;
  const slow = latch();
  await alice.patch(`${A}/trust`, { levels: { files: 'confirm' } });
  model.will(
    use('write', { path: 'a.md', content: 'A' }),
    say('Asked.'),
    say('Slowly.', { hold: slow.opened }),
  );
  await alice.ask('Write');
  const [[{ id }], run] = [await alice.approvals(), await alice.send('And then?')];
  await expect.poll(() => model.requests).toHaveLength(3);
  const restore = await backUp(world);
  slow.open();
  await alice.post(`/v1/approvals/${id}`, { decision: 'approve' });
  await idle();
  const requests = model.requests.length;

  await restore();
  const again = await alice.request('POST', `/v1/approvals/${id}`, { json: { decision: 'approve' } });
  await pass(2 * MINUTE);

  expect([again.body.code, (await alice.ended(run)).status]).toEqual(['already_decided', 'cancelled']);
  expect([model.requests.length, (await alice.versions('a.md')).length]).toEqual([requests, 1]);
});

test('a message that quiet hours held at the backup, and that has gone out since, is not sent again', async () => {
  const { world, texts, restore } = await withHeldMessage();
  await world.live(4 * HOUR);
  expect(await texts('/v1/inbox')).toEqual(['The parcel has come.']);

  await restore();
  await world.live(HOUR);

  expect([await texts('/v1/inbox/held'), await texts('/v1/inbox')]).toEqual([[], []]);
});

test('a message that quiet hours still hold at the restore goes out once when they end', async () => {
  const { world, texts, restore } = await withHeldMessage();

  await restore();
  await world.live(4 * HOUR);

  expect(await texts('/v1/inbox')).toEqual(['The parcel has come.']);
});
