import { expect, test } from 'vitest';
import { collect } from '../support/collect.ts';
import { newPlatform } from '../support/storage.ts';

const create = (blobs, key, text = key, note = '') =>
  blobs.put(key, Buffer.from(text), { expect: 'absent', note });
const replace = (blobs, key, text, { etag }, note = '') =>
  blobs.put(key, Buffer.from(text), { expect: { etag }, note });
const listed = async (blobs, ...args) => (await collect(blobs.list(...args))).map(({ key }) => key);
const newBlobs = async () => (await newPlatform()).blobs('root/');

test.each(['a.md', 'deep/er/杭州 plan+&=%41?#.md'])(
  '%s comes back byte for byte, with its note',
  async (key) => {
    const blobs = await newBlobs();
    const body = Buffer.from([0xff, 0xfe, 0, 1, 13, 10]);
    const { etag } = await blobs.put(key, body, { expect: 'absent', note: '{"by":"me"}' });

    expect(await blobs.get(key)).toEqual({ body, etag, note: '{"by":"me"}' });
    expect(await collect(blobs.list(''))).toMatchObject([{ key, size: 6 }]);
    const [version] = await collect(blobs.versions(key));
    expect((await blobs.get(key, version.id)).body).toEqual(body);
  },
);

test('an empty blob is not a missing one', async () => {
  const blobs = await newBlobs();
  await create(blobs, 'folder/empty', '');
  const [version] = await collect(blobs.versions('folder/empty'));

  expect((await blobs.get('folder/empty')).body).toHaveLength(0);
  expect((await blobs.get('folder/empty', version.id)).body).toHaveLength(0);
  expect(await blobs.exists('folder/empty')).toBe(true);
  for (const key of ['missing', 'folder', 'folder/empty/below']) {
    expect([await blobs.get(key), await blobs.exists(key)]).toEqual([undefined, false]);
  }
});

test('a write or delete whose condition fails changes nothing', async () => {
  const blobs = await newBlobs();
  const first = await create(blobs, 'a', 'one');
  await replace(blobs, 'a', 'two', first);

  expect(await create(blobs, 'a', 'lost')).toEqual({ ok: false });
  expect(await replace(blobs, 'a', 'lost', first)).toEqual({ ok: false });
  expect(await replace(blobs, 'missing', 'lost', first)).toEqual({ ok: false });
  expect(await blobs.delete('a', { expect: first, note: '' })).toEqual({ ok: false });
  expect(await blobs.delete('missing', { expect: first, note: '' })).toEqual({ ok: false });
  expect(String((await blobs.get('a')).body)).toBe('two');
  expect(await collect(blobs.versions('a'))).toHaveLength(2);
});

test('of writers that race on one etag, exactly one wins', async () => {
  const blobs = await newBlobs();
  const base = await create(blobs, 'a');
  const racers = ['1', '2', '3', '4', '5'];

  const results = await Promise.all(racers.map((text) => replace(blobs, 'a', text, base)));

  expect(racers.filter((_, index) => results[index].ok)).toEqual([String((await blobs.get('a')).body)]);
});

test('every write and delete leaves a version with its note, newest first', async () => {
  const blobs = await newBlobs();
  await create(blobs, 'a.md.bak');
  const second = await replace(blobs, 'a.md', 'two', await create(blobs, 'a.md', 'one', 'first'), 'second');
  await blobs.delete('a.md', { expect: second, note: 'gone' });
  await blobs.delete('a.md', { expect: await create(blobs, 'a.md', 'three', 'back'), note: 'gone again' });

  const versions = await collect(blobs.versions('a.md'));

  expect(versions.map(({ note, deleted }) => [note, deleted])).toEqual([
    ['gone again', true],
    ['back', false],
    ['gone', true],
    ['second', false],
    ['first', false],
  ]);
  const contents = await Promise.all(
    versions.map(async ({ id }) => (await blobs.get('a.md', id))?.body.toString()),
  );
  expect(contents).toEqual([undefined, 'three', undefined, 'two', 'one']);
  expect(await blobs.get('a.md.bak', versions[1].id)).toBeUndefined();
  expect(await listed(blobs, '')).toEqual(['a.md.bak']);
});

test('a long history is listed whole', async () => {
  const blobs = await newBlobs();
  let current = await create(blobs, 'a', '0', '0');
  for (let count = 1; count < 105; count++)
    current = await replace(blobs, 'a', `${count}`, current, `${count}`);

  const notes = (await collect(blobs.versions('a'))).map(({ note }) => Number(note));

  expect(notes).toEqual(Array.from({ length: 105 }, (_, index) => 104 - index));
});

test('a listing is in byte order: deep, shallow, or from a point', async () => {
  const blobs = await newBlobs();
  const keys = ['B', 'a-b', 'a.md', 'a/1', 'a/sub/2', 'a0', '杭'];
  for (const key of keys.toReversed()) await create(blobs, key);

  expect(await listed(blobs, '')).toEqual(keys);
  expect(await listed(blobs, '', { after: 'a/1' })).toEqual(['a/sub/2', 'a0', '杭']);
  expect(await listed(blobs, '', { shallow: true })).toEqual(['B', 'a-b', 'a.md', 'a/', 'a0', '杭']);
  expect(await listed(blobs, 'a/', { shallow: true })).toEqual(['a/1', 'a/sub/']);
  expect([await listed(blobs, 'none/'), await listed(blobs, 'a.md/')]).toEqual([[], []]);
});

test('a stamp changes when the content does, even at the same size and moment', async () => {
  const blobs = await newBlobs();
  const first = await create(blobs, 'a', 'one');
  const [before] = await collect(blobs.list(''));
  await replace(blobs, 'a', 'two', first);

  expect((await collect(blobs.list('')))[0].stamp).not.toBe(before.stamp);
});

test('purging erases every version of a key or a folder, and nothing beside it', async () => {
  const platform = await newPlatform();
  const [blobs, neighbour] = [platform.blobs('root/'), platform.blobs('root2/')];
  for (const key of ['a', 'ab', 'f/1', 'f2/1']) await create(blobs, key);
  await blobs.delete('f/2', { expect: await create(blobs, 'f/2'), note: '' });
  await create(neighbour, 'a');

  await blobs.purge('a');
  await blobs.purge('f/');

  expect(await listed(blobs, '')).toEqual(['ab', 'f2/1']);
  for (const key of ['a', 'f/1', 'f/2']) expect(await collect(blobs.versions(key))).toEqual([]);
  await blobs.purge('');
  expect([await listed(blobs, ''), await listed(neighbour, '')]).toEqual([[], ['a']]);
});

test('a note that S3 could not hold is refused', async () => {
  const blobs = await newBlobs();
  await expect(create(blobs, 'a', 'a', 'x'.repeat(2000))).rejects.toThrow(RangeError);
  await expect(create(blobs, 'a', 'a', '杭')).rejects.toThrow(RangeError);
});

test('purging a deleted key leaves a folder that has taken its name', async () => {
  const blobs = await newBlobs();
  await blobs.delete('x', { expect: await create(blobs, 'x'), note: '' });
  await create(blobs, 'x/y');

  await blobs.purge('x');

  expect([await listed(blobs, ''), await collect(blobs.versionedKeys())]).toEqual([['x/y'], ['x/y']]);
});

test('a listing of everything has each size, and a stamp that changes with the blob', async () => {
  const blobs = await newBlobs();
  expect(await blobs.listAll()).toEqual([]);
  await create(blobs, '杭/sub/1', 'one');
  const etag = await create(blobs, 'a', 'first');
  const before = (await blobs.listAll()).sort((a, b) => b.size - a.size);
  await replace(blobs, 'a', 'other', etag);

  expect(before).toMatchObject([
    { key: 'a', size: 5 },
    { key: '杭/sub/1', size: 3 },
  ]);
  expect((await blobs.listAll()).find(({ key }) => key === 'a').stamp).not.toBe(before[0].stamp);
});

test('one old version can be erased, and deleted keys are still listed for that', async () => {
  const blobs = await newBlobs();
  await replace(blobs, 'a', 'two', await create(blobs, 'a', 'one', 'first'), 'second');
  await blobs.delete('gone', { expect: await create(blobs, 'gone'), note: '' });

  await blobs.purgeVersion('a', (await collect(blobs.versions('a')))[1].id);

  expect((await collect(blobs.versions('a'))).map(({ note }) => note)).toEqual(['second']);
  expect(await collect(blobs.versionedKeys())).toEqual(['a', 'gone']);
});
