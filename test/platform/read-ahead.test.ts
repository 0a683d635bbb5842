import { expect, test } from 'vitest';
import { ReadAhead } from '../../lib/platform/read-ahead.ts';
import { intercepted } from '../support/faults.ts';
import { newPlatform } from '../support/storage.ts';

const put = (key, data) => [{ kind: 'put', row: { key, data, version: data } }];

async function counted() {
  const platform = await newPlatform();
  const counts = { reads: 0 };
  const around = (name, go) => {
    if (name === 'get') counts.reads++;
    return go();
  };
  await platform.table.transact('p', put('a', 'one'));
  return { platform, counts, watched: intercepted(platform, around) };
}

test('what an occasion read last time is asked for at once, and not again', async () => {
  const { watched, counts } = await counted();
  const first = new ReadAhead(watched, 'habit', []);
  await first.platform.table.get('p', 'a');
  first.end();

  const second = new ReadAhead(watched, 'habit', []);
  expect(counts.reads).toBe(2);
  expect(await second.platform.table.get('p', 'a')).toMatchObject({ data: 'one' });
  expect(counts.reads).toBe(2);
});

test('its own writes are seen, and so is everything after a failed write, a live key or its end', async () => {
  const { platform } = await counted();
  const ahead = new ReadAhead(platform, 'writes', ['live']);
  const { table } = ahead.platform;
  const read = async (key) => (await table.get('p', key))?.data;
  const seen = [await read('a'), await read('live')];

  await table.transact('p', put('a', 'two'));
  await platform.table.transact('p', put('live', 'now'));
  seen.push(await read('a'), await read('live'));
  await platform.table.transact('p', put('a', 'three'));
  await table.transact('p', [{ kind: 'check', key: 'b', expect: { version: 'none' } }]);
  seen.push(await read('a'));
  await platform.table.transact('p', put('a', 'four'));
  ahead.end();

  expect([...seen, await read('a')]).toEqual(['one', undefined, 'two', 'now', 'three', 'four']);
});
