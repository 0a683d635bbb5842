import { expect, test } from 'vitest';
import { restoreUser } from '../../lib/erasure/restore.ts';
import { MINUTE } from '../../lib/platform/clock.ts';
import { A } from '../support/client.ts';
import { latch, say, use } from '../support/scripts.ts';
import { newPlatform } from '../support/storage.ts';
import { newWorld } from '../support/world.ts';

test('a restore runs no turn and no approved call again', async () => {
  const { alice, model, platform, clock, idle, pass } = await newWorld();
  const [backup, slow] = [(await newPlatform()).table, latch()];
  await alice.patch(`${A}/trust`, { levels: { files: 'confirm' } });
  model.will(
    use('write', { path: 'a.md', content: 'A' }),
    say('Asked.'),
    say('Slowly.', { hold: slow.opened }),
  );
  await alice.ask('Write');
  const [[{ id }], run] = [await alice.approvals(), await alice.send('And then?')];
  await expect.poll(() => model.requests).toHaveLength(3);
  for (const row of await platform.table.range('user/alice', { prefix: '' }))
    await backup.transact('user/alice', [{ kind: 'put', row }]);
  slow.open();
  await alice.post(`/v1/approvals/${id}`, { decision: 'approve' });
  await idle();
  const requests = model.requests.length;

  await restoreUser(platform, backup, 'alice', clock.now());
  const again = await alice.request('POST', `/v1/approvals/${id}`, { json: { decision: 'approve' } });
  await pass(2 * MINUTE);

  expect([again.body.code, (await alice.ended(run)).status]).toEqual(['already_decided', 'cancelled']);
  expect([model.requests.length, (await alice.versions('a.md')).length]).toEqual([requests, 1]);
});
