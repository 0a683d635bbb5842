import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import Database from 'libsql';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Sqlite } from '../../lib/platform/local/database.ts';
import { SqliteTable } from '../../lib/platform/local/sqlite-table.ts';
import { tempFolder } from '../support/folders.ts';
import { newPlatform } from '../support/storage.ts';
import { newWorld } from '../support/world.ts';

const put = (key, more) => [{ kind: 'put', row: { key, version: '1', data: '{}', ...more } }];

/** For each commit from now on, whether SQLite was told to flush it. */
function watchFlushes() {
  const flushes = [];
  const { exec } = Database.prototype;
  const spy = vi.spyOn(Database.prototype, 'exec').mockImplementation(function watched(sql) {
    if (sql === 'COMMIT') flushes.push(this.prepare('PRAGMA synchronous').all()[0].synchronous === 2);
    return exec.call(this, sql);
  });
  onTestFinished(() => spy.mockRestore());
  return flushes;
}

test('a transient write takes no flush, unless a lasting one comes with it', async () => {
  const { table } = await newPlatform();
  const flushes = watchFlushes();

  await table.transact('p', put('a'), { transient: true });
  await table.transact('p', put('b'));
  await Promise.all([table.transact('p', put('c'), { transient: true }), table.transact('p', put('d'))]);

  expect(flushes).toEqual([false, true, true]);
});

test("of a turn's writes, only its lease and its reservation are transient", async () => {
  const transient = [];
  const { alice, idle } = await newWorld({
    around(name, call, [, writes, options]) {
      if (name === 'transact' && options?.transient)
        transient.push(...writes.flatMap(({ row }) => row?.key ?? []));
      return call();
    },
  });
  transient.length = 0;

  await alice.ask('Hello');
  await idle();

  expect(transient).toEqual(['of/main/head/main', 'spending', 'of/main/head/main']);
});

test('a write that the database refuses is not read back, and those that came with it are', async () => {
  const { table } = await newPlatform();
  const { run } = Sqlite.prototype;
  const spy = vi.spyOn(Sqlite.prototype, 'run').mockImplementation(function failing(...given) {
    if (given.includes('refused')) throw new Error('No.');
    return run.apply(this, given);
  });
  onTestFinished(() => spy.mockRestore());

  await Promise.allSettled([
    table.transact('p', [{ ...put('beside')[0], expect: 'absent' }]),
    table.transact('p', [...put('before'), ...put('refused')]),
  ]);

  const rows = await Promise.all(['beside', 'before', 'refused'].map((key) => table.get('p', key)));
  expect(rows.map((row) => row?.key)).toEqual(['beside', undefined, undefined]);
  expect(await table.range('p', { prefix: '' })).toMatchObject([{ key: 'beside' }]);
});

test('a row that has expired is gone, though it was read a moment before', async () => {
  const { table } = await newPlatform();
  await table.transact('p', put('a', { expiresAt: 1 }));
  expect(await table.get('p', 'a')).toBeDefined();

  table.removeExpired(2);

  expect(await table.get('p', 'a')).toBeUndefined();
});

test('writes that come at once share one flush, and leave room for other work between their answers', async () => {
  const { table } = await newPlatform();
  const flushes = watchFlushes();
  let answered = 0;
  const seen = new Set();

  for (const key of 'abcdefghijklmnopqrst') void table.transact('p', put(key)).then(() => answered++);
  while (answered < 20) seen.add(await setImmediate().then(() => answered));

  expect(flushes).toEqual([true]);
  expect([...seen]).toEqual([8, 16, 20]);
});

test('packing rows changes none of them, and frees the pages that deleted rows left half empty', async () => {
  const db = Sqlite.own(join(tempFolder(), 'wakeful.db'));
  onTestFinished(() => db.close());
  const table = new SqliteTable(db);
  const keys = Array.from({ length: 100 }, (_, index) => `row ${index}`);
  const rowAt = (key, index) => put(key, { data: 'x'.repeat(900), expiresAt: index % 2 ? 1 : undefined });
  await table.transact('p', keys.flatMap(rowAt));
  table.removeExpired(2);
  const used = () => db.pragma('page_count') - db.pragma('freelist_count');
  const [before, pages] = [await table.range('p', { prefix: '' }), used()];

  await table.pack('p', keys);

  expect(await table.range('p', { prefix: '' })).toEqual(before);
  expect(pages - used()).toBeGreaterThanOrEqual(10);
});
