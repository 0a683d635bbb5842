import { expect, test } from 'vitest';
import { restoreUser } from '../../../lib/core/lifecycle/restore.ts';
import { withCore } from '../../../lib/core/parts.ts';
import { HeadRecord } from '../../../lib/core/runs/head.ts';
import { keys } from '../../../lib/core/runs/keys.ts';
import { SummaryRecord, summaryKey } from '../../../lib/core/runs/summaries.ts';
import { Workspace } from '../../../lib/core/workspace/workspace.ts';
import { writeHandoffSection } from '../../../lib/features/memory/handoff.ts';
import { collected } from '../../../lib/platform/blobs.ts';
import { DAY, HOUR } from '../../../lib/platform/clock.ts';
import { put } from '../../../lib/platform/record-type.ts';
import { A } from '../../support/client.ts';
import { Fuse } from '../../support/faults.ts';
import { echo, latch, messagesOf, say } from '../../support/scripts.ts';
import { smallModel } from '../../support/small-model.ts';
import { newPlatform } from '../../support/storage.ts';
import { newWorld } from '../../support/world.ts';

const TIDIED = 6 * HOUR;

const rowsOf = (world, prefix = '') => world.platform.table.range('user/alice', { prefix });
const epochOf = (key) => /journal\/main\/(\w+)/.exec(key)?.[1] ?? [];

/** The epochs that have rows, and those that have blobs. */
async function epochsIn(world) {
  const blobs = await collected(world.scope().blobs('bodies/').versionedKeys());
  const rows = (await rowsOf(world)).map(({ key }) => key);
  return [rows, blobs].map((keys) => [...new Set(keys.flatMap(epochOf))]);
}

/** Each opening is large enough to go to a blob. */
async function withLargePrompt(options) {
  const world = await newWorld(options);
  world.model.otherwise = echo;
  world.model.small = smallModel({ facts: [] });
  for (const path of ['SOUL.md', 'TOOLS.md']) await world.alice.write(path, 'Be kind to bees.\n'.repeat(700));
  return world;
}

test('ended epochs are erased with their blobs, through a crash, and the conversation goes on', async () => {
  const fuse = new Fuse();
  const world = await withLargePrompt({
    around(name, call, args) {
      // The process dies when an epoch's rows have gone and its blob has not.
      if (name === 'purge' && fuse.armed) [fuse.armed, fuse.blown] = [false, true];
      return fuse.around(name, call, args);
    },
  });
  for (const text of ['One', 'Two', 'Three']) {
    world.clock.moveTo(world.clock.now() + 5 * HOUR);
    await world.alice.ask(text);
  }
  expect((await epochsIn(world)).map(({ length }) => length)).toEqual([3, 3]);

  fuse.armed = true;
  await world.pass(TIDIED).catch(() => undefined);
  expect(fuse.blown).toBe(true);
  await world.kill(fuse);
  await world.pass(HOUR);

  const [withRows, withBlobs] = await epochsIn(world);
  expect([withRows.length, withBlobs]).toEqual([1, withRows]);
  await world.alice.ask('Four');
  expect(messagesOf(world.model.requests.at(-1))).toMatch(/Re: One.*Re: Two.*Re: Three/s);
});

test('the blob of an opening that is not committed yet is left alone', async () => {
  const [stored, go] = [latch(), latch()];
  let holding = false;
  const world = await withLargePrompt({
    async around(name, call, [key]) {
      const result = await call();
      if (holding && name === 'put' && key.includes('/journal/'))
        await Promise.all([stored.open(), go.opened]);
      return result;
    },
  });
  await world.alice.ask('One');
  await world.idle();
  world.clock.moveTo(world.clock.now() + TIDIED);
  holding = true;
  const run = await world.alice.send('Two');
  await stored.opened;

  await world.app.sweep();
  await expect.poll(async () => (await rowsOf(world)).some(({ key }) => key.endsWith('/tidy'))).toBe(false);
  go.open();

  await world.alice.ended(run);
  expect((await epochsIn(world))[1]).toHaveLength(2);
});

test('a restore to an epoch that has since been erased goes on from the history and the summary', async () => {
  const world = await withLargePrompt({ working: true });
  await world.alice.ask('One');
  await world.idle();
  const [{ records }, ref] = [world.scope(), { agent: 'main', session: 'main' }];
  const { conversation, since } = (await records.get(HeadRecord, keys.head(ref))).value.epoch;
  await records.commit([
    put(SummaryRecord, summaryKey(ref), { conversation, since, text: 'They keep bees.' }),
  ]);
  const backup = { table: (await newPlatform()).table, takenAt: world.clock.now() };
  for (const row of await rowsOf(world)) await backup.table.transact('user/alice', [{ kind: 'put', row }]);
  await world.pass(DAY);
  await world.alice.ask('Two');
  await world.pass(TIDIED);

  await restoreUser(world.platform, withCore(world.features), backup, 'alice');

  // A process that has the journal in its cache would not notice that it is gone.
  expect((await epochsIn(world))[0]).toEqual([]);
  expect(await world.alice.ask('Three')).toMatchObject({ status: 'succeeded' });
  expect(messagesOf(world.model.requests.at(-1))).toMatch(/They keep bees.*Re: One/s);
});

test('an old run keeps its words only in the history, and every route answers as before', async () => {
  const world = await newWorld();
  const { alice, model } = world;
  const slow = latch();
  model.small = smallModel({ facts: [] });
  model.will(
    { tools: [{ name: 'ls', input: {} }], hold: slow.opened },
    say('The ferry is at nine. Bring a coat.'),
  );
  const send = () => alice.post(`${A}/messages`, { text: 'When is the ferry?' }, { 'idempotency-key': 'k' });
  const first = await send();
  await expect.poll(() => model.requests).toHaveLength(1);
  const steering = await alice.send('The one to Sark');
  slow.open();
  const before = [await alice.ended(first), await alice.ended(steering)];

  await world.pass(TIDIED);

  const stored = (await rowsOf(world, 'run/')).filter(({ key }) => key.endsWith('/state'));
  expect(stored.map(({ data }) => /ferry|Sark/.test(data))).toEqual([false, false]);
  expect([await alice.ended(first), await alice.ended(steering)]).toEqual(before);
  expect((await alice.events(first)).at(-1)).toMatchObject({ type: 'done', run: before[0] });
  expect(await send()).toEqual(before[0]);

  await alice.post(`${A}/memory/forget`, { text: 'a coat' });
  await world.idle();
  expect((await alice.ended(steering)).reply).toBe('The ferry is at nine. [forgotten]');
});

test('of the versions that code wrote, the newest stay, and those around anybody else’s', async () => {
  const world = await newWorld();
  const { alice } = world;
  world.model.otherwise = echo;
  await alice.patch(A, { memory: { handoff: false } });
  const workspace = new Workspace(world.scope(), 'main');
  const blobs = world.scope().blobs('agents/main/workspace/');
  const byCode = async (...names) => {
    for (const name of names) await writeHandoffSection(workspace, 'Tasks', [`- ${name}`], async () => {});
  };
  // This is the note that a release stored.
  const note = JSON.stringify({ format: 1, author: 'system', untrusted: [] });
  for (const name of ['r1', 'r2', 'r3']) {
    const expected = (await blobs.get('handoff.md')) ?? 'absent';
    await blobs.put('handoff.md', Buffer.from(`## Tasks\n- ${name}\n`), { expect: expected, note });
  }
  await byCode('a1', 'a2', 'a3', 'a4');
  await alice.write('handoff.md', '## Tasks\n- mine\n');
  await byCode('b1', 'b2', 'b3', 'b4', 'b5', 'b6', 'b7', 'b8');
  await alice.ask('Hello');

  // However fast the clock is, no more goes.
  await world.pass(3650 * DAY);

  const texts = await Promise.all(
    (await alice.versions('handoff.md')).map(({ id }) => blobs.get('handoff.md', id)),
  );
  expect(texts.map(({ body }) => /^- (\w+)/m.exec(body)[1]).join(' ')).toBe(
    'b8 b7 b6 b5 b4 b1 mine a4 a1 r3 r2 r1',
  );
});

test('a turn leaves at most three rows and no version, in under six times what was said', async () => {
  const world = await newWorld();
  const [question, answer] = ['What next? '.repeat(9), 'Water the beans. '.repeat(24)];
  let flushes = 0;
  world.model.otherwise = () => say(answer);
  world.model.small = (request) =>
    smallModel({
      facts: [],
      summary: 'Beans.',
      handoff: { done: `Step ${flushes++}`, status: '', blocked: '', next: '' },
    })(request);
  await world.alice.patch(A, { memory: { index: false } });
  const keptAfter = async (turns) => {
    for (let turn = 0; turn < turns; turn++) {
      await world.alice.ask(question);
      await world.pass(5 * HOUR);
    }
    await world.pass(TIDIED);
    const rows = await rowsOf(world);
    // A session has one journal and one summary, and spending is kept by the day.
    const lasting = rows.filter(
      ({ expiresAt, dueAt, data }) => !expiresAt && !dueAt && !/^\{"type":"(entry|usage|summary)"/.test(data),
    );
    const bytes = lasting.reduce((sum, { key, data }) => sum + key.length + data.length, 0);
    return { rows: lasting.length, bytes, versions: (await world.alice.versions('handoff.md')).length };
  };

  const [before, after] = [await keptAfter(7), await keptAfter(4)];

  expect(after.rows - before.rows).toBeLessThanOrEqual(3 * 4);
  expect(after.versions).toBe(before.versions);
  expect((await epochsIn(world))[0]).toHaveLength(1);
  expect((after.bytes - before.bytes) / (4 * (question + answer).length)).toBeLessThan(6);
});
