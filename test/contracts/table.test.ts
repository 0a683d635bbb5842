import { expect, test } from 'vitest';
import { collect } from '../support/collect.ts';
import { newPlatform } from '../support/storage.ts';

const put = (key, more = {}, expectation = undefined) => ({
  kind: 'put',
  row: { key, version: 'v1', data: key, ...more },
  expect: expectation,
});
const keysOf = (rows) => rows.map(({ key }) => key);

test('a row comes back as it was put, in its own partition only', async () => {
  const { table } = await newPlatform();
  const row = {
    key: 'a',
    version: 'v1',
    data: '{"b":1,"a":"杭州 🙂"}',
    dueAt: 1_800_000_000_123,
    expiresAt: 1_900_000_000_000,
  };
  await table.transact('one', [{ kind: 'put', row }]);

  expect(await table.get('one', 'a')).toEqual(row);
  expect(await table.get('two', 'a')).toBeUndefined();
  expect(await table.range('two', { prefix: '' })).toEqual([]);
});

test('a range keeps to its prefix, in either direction and from any point', async () => {
  const { table } = await newPlatform();
  await table.transact(
    'p',
    ['a', 'b/', 'b/1', 'b/2', 'b/杭', 'b0', 'b%'].map((key) => put(key)),
  );
  const range = async (options) => keysOf(await table.range('p', { prefix: 'b/', ...options }));

  expect(await range()).toEqual(['b/', 'b/1', 'b/2', 'b/杭']);
  expect(await range({ after: 'b/1', limit: 1 })).toEqual(['b/2']);
  expect(await range({ after: 'b/15' })).toEqual(['b/2', 'b/杭']);
  expect(await range({ reverse: true, limit: 2 })).toEqual(['b/杭', 'b/2']);
  expect(await range({ reverse: true, after: 'b/2' })).toEqual(['b/1', 'b/']);
  expect(await range({ prefix: 'b%' })).toEqual(['b%']);
});

test('a range that is read again shows each write since, and no refused one', async () => {
  const { table } = await newPlatform();
  const after = async (...writes) => {
    await table.transact('p', writes);
    return (await table.range('p', { prefix: 'b/' })).map(({ key, version }) => `${key} ${version}`);
  };

  expect(await after(put('a'))).toEqual([]);
  expect(await after(put('b/1'))).toEqual(['b/1 v1']);
  expect(await after(put('b/1', { version: 'v2' }))).toEqual(['b/1 v2']);
  expect(await after(put('b/2'), put('a', {}, 'absent'))).toEqual(['b/1 v2']);
  expect(await after({ kind: 'delete', key: 'b/1' })).toEqual([]);
});

test('a range is whole even when the store pages it short', async () => {
  const { table } = await newPlatform();
  const keys = ['1', '2', '3', '4', '5', '6'];
  await table.transact(
    'p',
    keys.map((key) => put(key, { data: 'x'.repeat(390_000) })),
  );

  expect(keysOf(await table.range('p', { prefix: '' }))).toEqual(keys);
  expect(keysOf(await table.range('p', { prefix: '', limit: 5 }))).toEqual(keys.slice(0, 5));
});

test.each([
  ['a put that expects no row', put('there', {}, 'absent')],
  ['a put that expects another version', put('there', {}, { version: 'v0' })],
  ['a put that expects a missing row', put('missing', {}, { version: 'v1' })],
  ['a delete that expects another version', { kind: 'delete', key: 'there', expect: { version: 'v0' } }],
  ['a check', { kind: 'check', key: 'there', expect: 'absent' }],
])('%s fails its whole transaction, and is named', async (_, write) => {
  const { table } = await newPlatform();
  await table.transact('p', [put('there'), put('kept')]);

  const result = await table.transact('p', [put('new'), write, { kind: 'delete', key: 'kept' }]);

  expect(result).toEqual({ ok: false, failedKeys: [write.key ?? write.row.key] });
  expect(keysOf(await table.range('p', { prefix: '' }))).toEqual(['kept', 'there']);
});

test('of writers that race on one version, exactly one wins', async () => {
  const { table } = await newPlatform();
  await table.transact('p', [put('row')]);
  const racers = ['a', 'b', 'c', 'd', 'e', 'f'];

  const results = await Promise.all(
    racers.map((version) => table.transact('p', [put('row', { version }, { version: 'v1' })])),
  );

  expect(racers.filter((_, index) => results[index].ok)).toEqual([(await table.get('p', 'row')).version]);
});

test.each([
  ['over 100 writes', Array.from({ length: 101 }, (_, index) => put(`k${index}`))],
  ['one row twice', [put('a'), { kind: 'delete', key: 'a' }]],
  ['a row over 400 KB', [put('a', { data: 'x'.repeat(410_000) })]],
  [
    'over 4 MB in all',
    Array.from({ length: 11 }, (_, index) => put(`k${index}`, { data: 'x'.repeat(390_000) })),
  ],
  ['a key over 1 KB', [put('k'.repeat(1025))]],
])('a transaction with %s is refused', async (_, writes) => {
  const { table } = await newPlatform();
  await expect(table.transact('p', writes)).rejects.toThrow(RangeError);
});

test('the due index holds only the rows that are due, from every partition', async () => {
  const { table } = await newPlatform();
  const due = Array.from({ length: 30 }, (_, index) => put(`due${index}`, { dueAt: 971 + index }));
  await table.transact('one', [
    ...due,
    put('later', { dueAt: 1001 }),
    put('never'),
    put('done', { dueAt: 5 }),
  ]);
  await table.transact('two', [put('other', { dueAt: 0 })]);
  await table.transact('one', [put('done')]);

  const found = (await collect(table.due(1000))).map(({ partition, key }) => `${partition} ${key}`);

  expect(found.sort()).toEqual([...due.map(({ row }) => `one ${row.key}`), 'two other'].sort());
});

test('a watcher sees a write that lands while it is reading, and ends when told to', async () => {
  const { table } = await newPlatform();
  const stop = new AbortController();
  const seen = [];
  for await (const _ of table.watch('p', 'a/', stop.signal)) {
    seen.push(keysOf(await table.range('p', { prefix: 'a/' })));
    if (seen.length === 1) await table.transact('p', [put('a/1')]);
    else stop.abort();
  }
  expect(seen).toEqual([[], ['a/1']]);
});
