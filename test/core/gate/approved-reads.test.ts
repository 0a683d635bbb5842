import { expect, test } from 'vitest';
import { Fuse } from '../../support/faults.ts';
import { startOutside } from '../../support/outside.ts';
import { latch, resultsOf, say, use } from '../../support/scripts.ts';
import { newWorld } from '../../support/world.ts';

test('an approved fetch that a kill cuts off is not sent again, and the owner is told', async () => {
  const outside = await startOutside();
  const fuse = new Fuse();
  const { alice, model, kill } = await newWorld({ env: outside.env, around: fuse.around });
  const arrived = latch();
  outside.pages['/unsubscribe'] = (_, response) =>
    outside.fetched.length === 2 ? arrived.open() : response.end('Again');
  const fetchOf = (path) => use('web_fetch', { url: outside.url + path });
  model.will(fetchOf('/news'), fetchOf('/unsubscribe'), say('I have asked.'));
  await alice.ask(`Read ${outside.url}/news`);
  const [{ id }] = await alice.approvals();

  await alice.post(`/v1/approvals/${id}`, { decision: 'approve' });
  await arrived.opened;
  await kill(fuse);
  await expect
    .poll(async () => (await alice.inbox()).at(-1))
    .toMatch(/I was interrupted, and can’t tell whether this happened/);

  expect(outside.fetched).toEqual(['/news', '/unsubscribe']);
  expect((await alice.get(`/v1/approvals/${id}`)).result).toContain('may or may not have taken effect');
  await expect.poll(() => resultsOf(model.requests.at(-1)).at(-1).content).toMatch(/^Outcome unknown/);
});
