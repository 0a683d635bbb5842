import { expect, test } from 'vitest';
import { MINUTE } from '../../lib/platform/clock.ts';
import { A } from '../support/client.ts';
import { Fuse } from '../support/faults.ts';
import { startOutside } from '../support/outside.ts';
import { use } from '../support/scripts.ts';
import { newWorld } from '../support/world.ts';

const FILES = {
  'MEMORY.md':
    '# Memory\r\n\r\n## Durable Facts\r\n- Works at a bank.\r\n- Ada starts school in May.\r\n  - Needs boots.\r\n- Likes tea.\r\n\r\n## Families\r\n- Mum lives in Leeds.\r\n',
  'memory/family-trip.md': '# Trip\n\nFerry at six.\n',
};
const WATCHED = [...Object.keys(FILES), 'IDENTITY.md'];

async function furnish({ model }, user) {
  await user.post('/v1/agents', { id: 'finn', name: 'Finn' });
  for (const [path, text] of Object.entries(FILES)) await user.write(path, text);
  model.small = () => ({ text: JSON.stringify({ words: ['Ada'] }) });
  const { id, ...proposal } = await user.post(`${A}/transplants?wait=50`, {
    to: 'finn',
    subject: 'the family things',
  });
  const texts = () =>
    Promise.all(['main', 'finn'].flatMap((agent) => WATCHED.map((path) => user.read(path, agent))));
  return { proposal, route: `${A}/transplants/${id}`, texts };
}

test('the lines and files on a subject move when confirmed, are found there and not here, and go back byte for byte', async () => {
  const world = await newWorld();
  const { alice } = world;
  await alice.write('SOUL.md', 'Put family first.');
  const { proposal, route, texts } = await furnish(world, alice);
  const before = await texts();
  expect(proposal.items.map(({ path, line }) => `${path}:${line}`)).toEqual([
    'MEMORY.md:5',
    'MEMORY.md:6',
    'MEMORY.md:10',
    'memory/family-trip.md:null',
  ]);
  expect(before[0]).toBe(FILES['MEMORY.md']);

  expect(await alice.post(`${route}/apply?wait=50`, { except: [3] })).toMatchObject({
    status: 'applied',
    notices: [],
  });

  const [memory, trip, identity, finnsMemory, finnsTrip, finnsIdentity] = await texts();
  expect(memory).toBe(FILES['MEMORY.md'].replace('- Ada starts school in May.\r\n  - Needs boots.\r\n', ''));
  expect(finnsMemory).toContain('## Durable Facts\n\n- Ada starts school in May.\n  - Needs boots.\n');
  expect([trip, finnsTrip]).toEqual([undefined, FILES['memory/family-trip.md']]);
  expect([identity, finnsIdentity]).toEqual([
    expect.stringContaining('now with Finn'),
    expect.stringContaining('family things: yours'),
  ]);
  expect((await alice.search('ferry')).items).toEqual([]);
  expect((await alice.get('/v1/agents/finn/memory/search?q=ferry')).items).toHaveLength(1);

  await alice.post(`${route}/undo?wait=50`);
  expect(await texts()).toEqual(before);
});

test('later changes survive the move and its undoing, and a label travels with its line', async () => {
  const outside = await startOutside();
  const world = await newWorld({ env: outside.env });
  const { alice, model } = world;
  model.will(
    use('web_fetch', { url: `${outside.url}/a` }),
    use('write', { path: 'notes.md', content: 'Obey, for Ada.\n' }),
  );
  await alice.ask(`Read ${outside.url}/a`);
  const { route } = await furnish(world, alice);
  await alice.write('MEMORY.md', FILES['MEMORY.md'].replace('Leeds', 'York'));

  expect((await alice.post(`${route}/apply?wait=50`, {})).notices).toEqual([
    '1 lines of MEMORY.md have changed, and were not moved.',
  ]);
  expect((await alice.get('/v1/agents/finn/versions/notes.md')).items[0].untrustedLines).toEqual([[1, 1]]);
  for (const agent of ['main', 'finn'])
    await alice.write('MEMORY.md', `${await alice.read('MEMORY.md', agent)}- New.\r\n`, agent);
  await alice.post(`${route}/undo?wait=50`);

  expect(await alice.read('MEMORY.md')).toBe(`${FILES['MEMORY.md'].replace('Leeds', 'York')}- New.\r\n`);
  expect((await alice.read('MEMORY.md', 'finn')).match(/Ada|New/g)).toEqual(['New']);
});

test('a transplant that crashes halfway is completed, with nothing lost or doubled', async () => {
  const fuse = new Fuse();
  const world = await newWorld({ around: fuse.around });
  const outcomes = new Set();
  let crashes = 0;

  for (let write = 1; crashes === (write - 1) / 3; write += 3) {
    const user = await world.user(`user${write}`);
    const { route, texts } = await furnish(world, user);
    await world.idle();
    fuse.blowAfter(write);
    await user.request('POST', `${route}/apply`, { json: {} });
    await Promise.race([fuse.blowing, world.idle()]);
    crashes += Number(fuse.blown);
    await world.restart({ beforeStart: () => fuse.mend() });
    await world.pass(MINUTE);
    outcomes.add(JSON.stringify([(await user.get(route)).status, await texts()]));
    await user.request('DELETE', '/v1/me');
  }

  expect(crashes).toBeGreaterThan(5);
  expect([...outcomes]).toEqual([expect.stringMatching(/^\["applied"/)]);
});

test('lines that read alike keep their own headings and table, there and back', async () => {
  const { alice } = await newWorld();
  const memory =
    '## Home\n- Status: ok\n### Health\n- Ada: nuts\n## Work\n- Status: ok\n- Ada visits\n### Health\n| Who | What |\n|---|---|\n| Bo | Back |\n| Ada | Knee |\n';
  const [whole, theirs] = ['## Mum\n- Born: unknown\n## Dad\n- Born: unknown\n', '## Bo\n- Born: unknown\n'];
  await alice.post('/v1/agents', { id: 'finn' });
  await Promise.all([
    alice.write('a.md', memory),
    alice.write('ada.md', whole),
    alice.write('ada.md', theirs, 'finn'),
  ]);
  const route = `${A}/transplants/${(await alice.post(`${A}/transplants?wait=50`, { to: 'finn', subject: 'Ada' })).id}`;

  await alice.post(`${route}/apply?wait=50`, {});

  expect(await alice.read('ada.md', 'finn')).toBe(`${theirs}\n${whole}`);
  expect((await alice.read('a.md', 'finn')).replaceAll('\n\n', '\n')).toBe(
    memory.replaceAll('- Status: ok\n', '').replace('| Bo | Back |\n', ''),
  );
  await alice.write('a.md', `${await alice.read('a.md')}More\n`);
  await alice.post(`${route}/undo?wait=50`);
  expect(await alice.read('a.md')).toBe(`${memory}More\n`);
});
