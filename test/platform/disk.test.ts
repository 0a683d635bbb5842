import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { DiskFolder } from '../../lib/platform/local/disk-folder.ts';
import { VersionLog } from '../../lib/platform/local/version-log.ts';
import { collect } from '../support/collect.ts';
import { newStorage } from '../support/storage.ts';

const create = (blobs, key, text, note = '') => blobs.put(key, Buffer.from(text), { expect: 'absent', note });

async function onDisk() {
  const storage = await newStorage();
  const blobs = (await storage.open()).platform.blobs('root/');
  const first = await create(blobs, 'a.md', 'old', 'first');
  return { ...storage, blobs, first, root: join(storage.home, 'root') };
}

test.each([
  ['before the file is replaced', true, 'old', ['first']],
  ['after the file is replaced', false, 'new', ['second', 'first']],
])('a crash %s leaves the file and its versions in agreement', async (_, early, content, notes) => {
  const { blobs, first, open } = await onDisk();
  const die = () => {
    throw new Error('Dead');
  };
  onTestFinished(() => vi.restoreAllMocks());
  vi.spyOn(VersionLog.prototype, 'settle').mockImplementation(die);
  if (early) vi.spyOn(DiskFolder.prototype, 'write').mockImplementation(die);
  await expect(blobs.put('a.md', Buffer.from('new'), { expect: first, note: 'second' })).rejects.toThrow(
    'Dead',
  );
  vi.restoreAllMocks();

  const reopened = (await open()).platform.blobs('root/');

  expect(String((await reopened.get('a.md')).body)).toBe(content);
  expect((await collect(reopened.versions('a.md'))).map(({ note }) => note)).toEqual(notes);
});

test('a link is followed inside the folder, and nowhere else', async () => {
  const { blobs, root, home, first } = await onDisk();
  mkdirSync(join(home, 'root2'));
  writeFileSync(join(home, 'root2/secret'), 'Outside');
  symlinkSync('a.md', join(root, 'inside'));
  symlinkSync('../root2/secret', join(root, 'file'));
  symlinkSync('../root2', join(root, 'folder'));
  symlinkSync('../root2/new', join(root, 'dangling'));
  symlinkSync('loop', join(root, 'loop'));

  await blobs.put('inside', Buffer.from('through'), { expect: first, note: '' });
  expect(readFileSync(join(root, 'a.md'), 'utf8')).toBe('through');
  for (const key of ['file', 'folder/secret', 'folder/new/deep', 'dangling', 'loop']) {
    await expect(blobs.get(key)).rejects.toMatchObject({ code: 'invalid_path' });
    await expect(create(blobs, key, 'x')).rejects.toMatchObject({ code: 'invalid_path' });
  }
  expect((await collect(blobs.list(''))).map(({ key }) => key)).toEqual([
    'a.md',
    'dangling',
    'file',
    'folder',
    'inside',
    'loop',
  ]);
  await blobs.purge('');
  expect(readdirSync(join(home, 'root2'))).toEqual(['secret']);
});

test('a folder that is itself a link is used where it lies, and erasing it removes only the link', async () => {
  const { home, open, root } = await onDisk();
  symlinkSync(root, join(home, 'linked'));
  const blobs = (await open()).platform.blobs('linked/');

  await create(blobs, 'b.md', 'new');
  await blobs.purge('');

  expect([readdirSync(root), existsSync(join(home, 'linked'))]).toEqual([['a.md', 'b.md'], false]);
});

test('a replaced file keeps its permissions', async () => {
  const { blobs, root } = await onDisk();
  writeFileSync(join(root, 'run.sh'), 'old', { mode: 0o700 });
  await blobs.put('run.sh', Buffer.from('new'), { expect: await blobs.get('run.sh'), note: '' });
  expect(statSync(join(root, 'run.sh')).mode & 0o777).toBe(0o700);
});

test('purged content is in no file of the data folder', async () => {
  const { blobs, home } = await onDisk();
  await create(blobs, 'secret.md', 'zanzibar '.repeat(2000));
  const holders = () =>
    readdirSync(home).filter(
      (name) => name.startsWith('wakeful.db') && readFileSync(join(home, name)).includes('zanzibar'),
    );
  expect(holders()).not.toEqual([]);

  await blobs.purge('secret.md');

  expect(holders()).toEqual([]);
});
