import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Writable } from 'node:stream';
import { expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { MemoryIndex } from '../../lib/features/memory/indexing/memory-index.ts';
import { MINUTE } from '../../lib/platform/clock.ts';
import { diskFull } from '../../lib/platform/fault.ts';
import { Sqlite } from '../../lib/platform/local/database.ts';
import { DiskFolder } from '../../lib/platform/local/disk-folder.ts';
import { jsonLog } from '../../lib/platform/log.ts';
import { A } from '../support/client.ts';
import { echo, editOf, plan, say } from '../support/scripts.ts';
import { newWorld } from '../support/world.ts';

const FULL = {
  status: 507,
  body: { code: 'storage_full', detail: expect.stringMatching(/disk is full.*Free/) },
};
const noSpace = () => Object.assign(new Error('no space left on device'), { code: 'ENOSPC' });
const fail = (error) => () => {
  throw error;
};

function spyOn(prototype, method) {
  const spy = vi.spyOn(prototype, method);
  onTestFinished(() => spy.mockRestore());
  return spy;
}

test('a database that cannot grow refuses writes clearly, still reads, and loses nothing acknowledged', async () => {
  const reads = spyOn(Sqlite.prototype, 'all');
  const world = await newWorld({ working: false });
  const { alice } = world;
  const limitPages = (pages) =>
    reads.mock.contexts.at(-1).all(z.unknown(), `PRAGMA max_page_count = ${pages}`);
  world.model.otherwise = echo;
  const run = await alice.send('Before');
  await alice.write('a.md', 'kept');
  limitPages(1);

  const long = 'x'.repeat(30_000);
  expect(await alice.request('PUT', `${A}/files/a.md`, { body: long })).toMatchObject(FULL);
  expect(await alice.request('POST', `${A}/messages`, { json: { text: long } })).toMatchObject(FULL);
  expect(await alice.read('a.md')).toBe('kept');

  limitPages(1_000_000);
  world.startWorking();
  await alice.ended(run);
  await alice.ask('After');
  expect(await alice.history()).toEqual([
    'user: Before',
    'assistant: Re: Before',
    'user: After',
    'assistant: Re: After',
  ]);
});

test("an agent's edit that the disk refuses, with no room to note even that, is not taken for done", async () => {
  const world = await newWorld();
  const { alice, model } = world;
  await alice.write('a.md', 'old');
  const transactions = spyOn(Sqlite.prototype, 'transaction');
  spyOn(DiskFolder.prototype, 'write').mockImplementationOnce(() => {
    transactions.mockImplementationOnce(fail(diskFull(noSpace())));
    throw diskFull(noSpace());
  });
  model.otherwise = plan({ tools: [editOf('a.md', 'old', 'new')] }, say('Done'));

  await alice.ask('Change it');

  expect(await alice.read('a.md')).toBe('new');
  expect(await alice.versions('a.md')).toHaveLength(2);
});

test('a full disk does not cost the search index', async () => {
  const world = await newWorld();
  const { alice } = world;
  await alice.write('memory/bees.md', 'The bees swarmed.');
  await world.pass(MINUTE);
  const witness = join(world.workspaceFolder, '../index/witness');
  writeFileSync(witness, '');
  const lanceError = new Error('lance error: LanceError(IO): No space left on device (os error 28)');
  spyOn(MemoryIndex.prototype, 'catchUp').mockRejectedValueOnce(lanceError);

  await alice.write('memory/ants.md', 'The ants marched.');
  await world.pass(MINUTE);

  expect(existsSync(witness)).toBe(true);
  expect((await alice.search('ants')).items).toMatchObject([{ path: 'memory/ants.md' }]);
});

test('a log that cannot be written raises no unhandled error', () => {
  const stream = new Writable();
  jsonLog(stream);
  expect(() => stream.emit('error', noSpace())).not.toThrow();
});
