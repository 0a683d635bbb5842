import { expect, test } from 'vitest';
import { A } from '../support/client.ts';
import { startOutside } from '../support/outside.ts';
import { say, use } from '../support/scripts.ts';
import { newWorld } from '../support/world.ts';

const pathsIn = async (user, query) => (await user.get(`${A}/files?${query}`)).items.map(({ path }) => path);
const move = (user, from, to) => user.request('POST', `${A}/move`, { json: { from, to } });

test('a folder lists what is directly in it, a page at a time', async () => {
  const { alice } = await newWorld();
  for (const path of ['trips/a.md', 'trips/b/c.md', 'trips/d.md', 'trips.md']) await alice.write(path, 'x');

  const { items, nextCursor } = await alice.get(`${A}/files?folder=trips&limit=2`);

  expect(items.map(({ path }) => path)).toEqual(['trips/a.md', 'trips/b/']);
  expect(await pathsIn(alice, `folder=trips/&cursor=${nextCursor}`)).toEqual(['trips/d.md']);
  expect((await pathsIn(alice, 'folder=/')).filter((path) => path.startsWith('trips'))).toEqual([
    'trips.md',
    'trips/',
  ]);
  expect((await alice.request('GET', `${A}/files?folder=../..`)).body.code).toBe('invalid_path');
});

test('a moved file keeps its versions, authors and labels, and leaves nothing under its old name', async () => {
  const outside = await startOutside();
  const { alice, model, pass } = await newWorld({ env: outside.env });
  model.will(
    use('web_search', { query: 'x' }),
    use('write', { path: 'old.md', content: 'From a page\n' }),
    say('Done.'),
  );
  await alice.ask('Look it up');
  await pass(60_000);
  await alice.write('old.md', 'Mine\nFrom a page\n');
  const history = async (path) => (await alice.versions(path)).map(({ id: _, ...version }) => version);
  const before = await history('old.md');

  expect((await move(alice, 'old.md', 'notes/new.md')).status).toBe(204);

  expect(before[0].untrustedLines).toEqual([[2, 2]]);
  expect(await history('notes/new.md')).toEqual(before);
  const { items: left = [] } = (await alice.request('GET', `${A}/versions/old.md`)).body;
  expect(left.filter(({ deleted }) => !deleted)).toEqual([]);
  expect((await alice.get(`${A}/deleted-files`)).items).toEqual([]);
});

test('a move onto a file, from none or out of the workspace changes nothing', async () => {
  const { alice } = await newWorld();
  await alice.write('a.md', 'A');
  await alice.write('b.md', 'B');

  const tries = [
    ['a.md', 'b.md'],
    ['a.md', 'a.md'],
    ['none.md', 'c.md'],
    ['a.md', '../c.md'],
    ['a.md', 'b.md/c.md'],
  ];
  const codes = [];
  for (const [from, to] of tries) codes.push((await move(alice, from, to)).body.code);

  expect(codes).toEqual(['already_exists', 'already_exists', 'not_found', 'invalid_path', 'path_conflict']);
  expect([await alice.read('a.md'), await alice.read('b.md')]).toEqual(['A', 'B']);
});

test('a deleted file is listed with the version that brings it back', async () => {
  const { alice } = await newWorld();
  await alice.write('a.md', 'First');
  await alice.write('a.md', 'Last');
  await alice.remove('a.md');

  const [{ path, version }] = (await alice.get(`${A}/deleted-files`)).items;
  await alice.post(`${A}/restore`, { path, version });

  expect([await alice.read('a.md'), (await alice.get(`${A}/deleted-files`)).items]).toEqual(['Last', []]);
});
