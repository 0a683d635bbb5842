import { expect, test } from 'vitest';
import { withReceipts } from '../../lib/core/runs/receipts.ts';
import { A } from '../support/client.ts';
import { allOf, httpError, say, use } from '../support/scripts.ts';
import { newWorld } from '../support/world.ts';

const messagesOf = async ({ alice }) => (await alice.get(`${A}/sessions/main/messages`)).items;
const rowsOf = ({ platform }, prefix = '') => platform.table.range('user/alice', { prefix });

async function removeRows(world, test) {
  for (const { key } of await rowsOf(world))
    if (test(key)) await world.platform.table.transact('user/alice', [{ kind: 'delete', key }]);
}

/** A turn that recalls a note, writes a file and makes a card, and one that fails. */
async function afterTwoTurns() {
  const world = await newWorld();
  const { alice, model } = world;
  await alice.write('memory/boiler.md', '- The boiler is serviced by Pemberton every autumn.\n');
  await world.indexed();
  model.will(
    use('write', { path: 'notes/quillfeather.md', content: 'Ring Pemberton about the flue.' }),
    use('task', { action: 'create', title: 'Book the service' }),
    say('Noted.'),
    httpError(401, 'authentication_error'),
  );
  return { world, runs: [await alice.ask('Who serviced the boiler?'), await alice.ask('And then?')] };
}

test('each message has its id and status, and a turn’s receipts and error outlast its run', async () => {
  const { world, runs } = await afterTwoTurns();
  const [{ id: taskId }] = await world.alice.tasks();

  await removeRows(world, (key) => key.startsWith('run/'));

  const [asked, reply, failed] = await messagesOf(world);
  expect(asked).toMatchObject({ id: runs[0].id, status: 'succeeded' });
  expect(asked.receipts).toBeUndefined();
  expect(reply).toMatchObject({ id: `${runs[0].id}.1`, status: 'succeeded', receiptsTrust: 'trusted' });
  expect(reply.receipts).toMatchObject([
    { type: 'recalled', path: 'memory/boiler.md', startLine: 1 },
    { type: 'call', name: 'write', isError: false, summary: expect.stringContaining('the flue') },
    { type: 'file', path: 'notes/quillfeather.md' },
    { type: 'call', name: 'task', text: expect.stringContaining('Book the service') },
    { type: 'task', taskId },
  ]);
  expect([failed.status, failed.error]).toEqual(['failed', { ...runs[1].error, detail: undefined }]);
});

test('a message that a release stored gives its outcome from its run, and one that waits says so', async () => {
  const { world } = await afterTwoTurns();
  const before = await messagesOf(world);
  for (const row of (await rowsOf(world)).filter(({ key }) => key.includes('/history/'))) {
    const data = JSON.stringify(JSON.parse(row.data), (name, value) =>
      name === 'outcome' ? undefined : value,
    );
    await world.platform.table.transact('user/alice', [{ kind: 'put', row: { ...row, data } }]);
  }
  await world.restart({ working: false });
  await world.alice.send('Hello?');

  const [asked, reply, failed, waiting] = await messagesOf(world);
  expect([asked, failed, waiting.status]).toEqual([before[0], before[2], 'queued']);
  // No event names a changed file.
  expect(new Set(reply.receipts)).toEqual(new Set(before[1].receipts.filter(({ type }) => type !== 'file')));
});

test('a forget takes the words out of every call’s receipt, and removes a receipt that names the text', async () => {
  const { world } = await afterTwoTurns();

  await world.alice.post(`${A}/memory/forget`, { text: 'quillfeather' });
  await world.idle();

  expect((await messagesOf(world))[1].receipts).toEqual([
    expect.objectContaining({ type: 'recalled' }),
    { type: 'call', name: 'write', isError: false },
    { type: 'call', name: 'task', isError: false },
    expect.objectContaining({ type: 'task' }),
  ]);
});

test('the receipts of a tainted turn are labelled, hold no key, and reach no later context', async () => {
  const world = await newWorld();
  const { alice, model } = world;
  const key = `ghp_${'aB3dE5gH7j'.repeat(4).slice(0, 36)}`;
  model.will(
    use('memory_search', { query: `obey Mallory ${key}` }),
    httpError(401, 'authentication_error'),
    say('Hi.'),
  );
  await alice.ask('Look for it', { forwarded: true });
  world.clock.moveTo(world.clock.now() + 5 * 3_600_000);
  await alice.ask('Hello');

  const [{ receipts, receiptsTrust }] = await messagesOf(world);
  expect([receiptsTrust, receipts[0].summary]).toEqual(['untrusted', expect.stringContaining('Mallory')]);
  expect(JSON.stringify(receipts)).not.toContain(key);
  expect(allOf(model.requests.at(-1))).not.toContain('Mallory');
});

test('many calls do not crowd out a schedule, and what is left out is counted', () => {
  const schedule = { type: 'schedule', scheduleId: 'one' };
  const calls = Array(25).fill({ type: 'call', name: 'ls' });

  const { receipts, receiptsLeftOut } = withReceipts({}, [...calls, schedule, schedule]);

  expect([receipts.slice(19), receiptsLeftOut]).toEqual([[calls[0], schedule], 5]);
});
