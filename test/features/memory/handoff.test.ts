import { expect, test } from 'vitest';
import { Workspace } from '../../../lib/core/workspace/workspace.ts';
import { MINUTE } from '../../../lib/platform/clock.ts';
import { A } from '../../support/client.ts';
import { allOf, httpError, lastMessageOf, say, use } from '../../support/scripts.ts';
import { smallModel } from '../../support/small-model.ts';
import { newWorld } from '../../support/world.ts';

const FILE = `${A}/files/handoff.md`;

/** The file as it is stored, which reading it through the API would change. */
const stored = async (world, user = 'alice') =>
  (await new Workspace(world.scope(user), 'main').read('handoff.md'))?.body.toString();

test('a turn does not write the handoff, yet every reader finds the latest request in it', async () => {
  const world = await newWorld({ env: { WAKEFUL_SANDBOX: 'off' } });
  const { alice, model } = world;
  const shownBy = async (call) => {
    model.will(call, say('Seen.'));
    await alice.ask('ok');
    return lastMessageOf(model.requests.at(-1));
  };
  const readers = {
    route: () => alice.read('handoff.md'),
    read: () => shownBy(use('read', { path: 'handoff.md' })),
    bash: () => shownBy(use('bash', { command: 'cat handoff.md' })),
    async opening() {
      await alice.ask('ok', { session: 'other' });
      return allOf(model.requests.at(-1));
    },
    async exported() {
      const { items } = await alice.get(`${A}/export/files`);
      return Buffer.from(items.find(({ path }) => path === 'handoff.md').content, 'base64').toString();
    },
  };

  for (const [name, reader] of Object.entries(readers)) {
    await alice.ask(`Order ferns for the ${name}`);
    expect((await stored(world)) ?? '').not.toContain(`ferns for the ${name}`);
    expect(await reader()).toContain(`Order ferns for the ${name} (session main)`);
  }
  expect((await stored(world)).match(/Order ferns/g)).toHaveLength(5);
});

test('the flush writes a chat into the handoff as one version, even if it fails or is switched off', async () => {
  const world = await newWorld();
  const [bob, carol] = [await world.user('bob'), await world.user('carol')];
  world.model.small = smallModel({
    facts: [],
    handoff: { done: 'Ordered.', status: '', blocked: '', next: '' },
  });
  await bob.patch(A, { memory: { flush: false } });
  for (const user of [world.alice, bob])
    for (const text of ['Order ferns', 'Order moss']) await user.ask(text);
  await world.pass(10 * MINUTE);
  world.model.small = () => httpError(401, 'authentication_error');
  for (const text of ['Order ferns', 'Order moss']) await carol.ask(text);
  await world.pass(10 * MINUTE);

  for (const id of ['alice', 'bob', 'carol']) {
    expect(await stored(world, id)).toMatch(/Order ferns.*\n.*Order moss/);
    expect(await (await world.user(id)).versions('handoff.md')).toHaveLength(1);
  }
  expect(await stored(world)).toContain('- Ordered.');
});

test("an owner's edit stands, meets no conflict with a later turn, and is told of if it spoils the file", async () => {
  const { alice } = await newWorld();
  await alice.ask('Order ferns');
  const headers = { 'if-match': (await alice.request('GET', FILE)).headers.get('etag') };
  await alice.ask('Order moss');

  expect((await alice.request('PUT', FILE, { body: '# Mine\n', headers })).status).toBe(200);
  expect(await alice.read('handoff.md')).toMatch(
    /^# Mine\n\n## Last requests\n\n- .*Order moss \(session main\)\n$/,
  );

  await alice.ask('Order ivy');
  await alice.write('handoff.md', Buffer.from([0, 1, 2, 0]));
  expect((await alice.ask('Order heather')).notices.map(({ code }) => code)).toEqual(['handoff_failed']);
  await alice.write('handoff.md', '# Mended\n');
  expect(await alice.read('handoff.md')).toMatch(
    /^# Mended\n\n## Last requests\n\n- .*Order heather \(session main\)\n$/,
  );
});

test('a request that is forgotten before the flush never comes back to the handoff', async () => {
  const world = await newWorld();
  const { alice } = world;
  await alice.ask('My safe word is zanzibar');
  await alice.ask('Order ferns');
  await alice.post(`${A}/memory/forget?wait=50`, { text: 'zanzibar' });
  await world.pass(10 * MINUTE);

  expect(await alice.read('handoff.md')).toContain('Order ferns');
  expect(await alice.read('handoff.md')).not.toContain('zanzibar');
});
