import { expect, test } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../../lib/platform/clock.ts';
import { A } from '../../support/client.ts';
import { collect } from '../../support/collect.ts';
import { httpError, kindOf, lastMessageOf, messagesOf, plan, say, use } from '../../support/scripts.ts';
import { reading, smallModel } from '../../support/small-model.ts';
import { addCards, countingReads } from '../../support/tasks.ts';
import { newWorld } from '../../support/world.ts';

async function toldWith({ alice, model, idle }, text, more) {
  await idle();
  await alice.ask(text, more);
  await idle();
  return lastMessageOf(model.requests.findLast((request) => kindOf(request) === 'chat'));
}

test('a run is briefed by urgency, whatever the age of a task, and after that only on what changes', async () => {
  const world = await newWorld();
  const { alice } = world;
  await alice.addTask({ title: 'Ancient chore' });
  await world.pass(200 * DAY);
  const inHours = (hours) => new Date(world.clock.now() + hours * HOUR).toISOString();
  await alice.addTask({ title: 'Yellow tax form', dueAt: inHours(25) });
  await alice.addTask({ title: 'Red parking fine', dueAt: inHours(3), nextStep: 'Find the ticket' });
  world.model.small = reading({ Shipped: { kind: 'note' } });
  await alice.write('HEARTBEAT.md', '# Checks\n- [x] Old check\n- [ ] Ask the landlord\n- Shipped it\n');
  await world.live(2 * MINUTE);

  const first = await toldWith(world, 'Hello');
  expect(first).toMatch(
    /Red parking fine.*RED: due soon; next: Find the ticket\n.*Yellow tax form.*YELLOW.*\n.*Ancient chore.*Ask the landlord/s,
  );
  expect(first).not.toMatch(/Old check|Shipped/);
  expect(await toldWith(world, 'Hello again')).not.toContain('briefing');

  await alice.editTask('red-parking-fine', { status: 'succeeded', result: 'Paid' });
  await world.pass(2 * HOUR);
  const news = await toldWith(world, 'And now?');
  expect(news).toMatch(/Yellow tax form.*RED.*No longer listed.*just ended.*Red parking fine.*result: Paid/s);
  expect(news).not.toMatch(/Ancient|landlord/);
});

test('with 1,000 open tasks the briefing is short, reads few rows, and has the one that the user asks about', async () => {
  const reads = countingReads();
  const world = await newWorld({ around: reads.around });
  const long = 'word '.repeat(400);
  await addCards(world, 1000, (index) => ({
    title: index === 300 ? 'Gutter repair' : `Chore ${index} ${long.slice(0, 150)}`,
    progress: long,
    nextStep: long,
  }));

  const told = await toldWith(world, 'How is the gutter repair?');

  expect(told.length).toBeLessThan(9000);
  expect(told).toMatch(/"Gutter repair".*984 more/s);
  expect(await reads.during(() => world.alice.ask('Thanks'))).toBeLessThan(100);
});

test('the briefing survives a compaction in mid-turn', async () => {
  const world = await newWorld({ env: { WAKEFUL_CONTEXT_TOKENS: '12000' } });
  const { alice, model } = world;
  model.small = smallModel({ summary: 'Earlier talk.' });
  await alice.addTask({ title: 'Gutter repair' });
  await alice.write('big.txt', 'filler line\n'.repeat(1900));
  await alice.ask('Hello');
  model.will(use('read', { path: 'big.txt' }));

  await alice.ask('Read it');

  expect(messagesOf(model.requests.at(-1))).toMatch(/Earlier talk.*Gutter repair/s);
});

test('a handoff that changes in the middle of an epoch is passed on', async () => {
  const world = await newWorld();
  world.model.small = smallModel({
    facts: [],
    handoff: { done: '', status: '', blocked: '', next: 'Call the roofer' },
  });
  await world.alice.ask('Hello');
  await world.alice.ask('The roof leaks', { session: 'other' });
  await world.pass(11 * MINUTE);

  expect(await toldWith(world, 'Well?')).toContain('Handoff:\n- Next: Call the roofer');
});

test('the sentinels look every two hours while a task is open, call no model, and stop with the last task', async () => {
  const world = await newWorld();
  const { alice, model, clock } = world;
  await alice.patch(`${A}/heartbeat`, { enabled: false });
  const report = () => alice.get(`${A}/sentinels`);
  const due = await alice.addTask({
    title: 'Tax form',
    dueAt: new Date(clock.now() + 4 * DAY).toISOString(),
  });
  const stuck = await alice.addTask({ title: 'Essay', status: 'running' });
  await world.idle();
  expect(await report()).toMatchObject({
    nextCheckAt: '2026-03-02T11:00:00.000Z',
    tasks: { open: 2, findings: [] },
  });

  await world.pass(DAY);
  expect((await report()).tasks.findings).toEqual([
    { taskId: due.id, kind: 'due_soon', level: 'yellow' },
    { taskId: stuck.id, kind: 'stalled', level: 'yellow' },
  ]);
  await world.pass(3 * DAY);
  expect((await report()).tasks).toMatchObject({ red: 1, yellow: 1, findings: [{ kind: 'overdue' }, {}] });
  expect(await alice.read('handoff.md')).toContain('## Tasks\n\n- ready: Tax form\n- running: Essay');

  for (const { id } of [due, stuck]) await alice.editTask(id, { status: 'cancelled' });
  await world.pass(MINUTE);
  expect(await collect(world.platform.table.due(Number.MAX_SAFE_INTEGER))).toEqual([]);
  expect([model.requests, model.smallRequests, await alice.inbox()]).toEqual([[], [], []]);
});

test("the environment sentinel shows a failing model and a feature's own check, until they mend", async () => {
  let problem = 'The channel is down.';
  const world = await newWorld({
    features: [{ name: 'channel', checks: [{ name: 'channel', watch: async () => problem }] }],
  });
  const { alice, model } = world;
  const failing = async () =>
    (await world.idle().then(() => alice.get(`${A}/sentinels`))).environment.flatMap(({ name, ok }) =>
      ok ? [] : name,
    );
  model.will(httpError(401, 'authentication_error'));

  await alice.ask('Hello');
  expect(await failing()).toEqual(['model', 'channel']);
  problem = undefined;
  expect(await toldWith(world, 'Again')).toMatch(
    /Warnings:\n- model: .*api_key_refused.*\n- channel: The channel is down/,
  );

  expect(await failing()).toEqual([]);
  expect((await alice.get(`${A}/sentinels`)).environment.map(({ name }) => name).sort()).toEqual([
    'budget',
    'channel',
    'channels',
    'heartbeat',
    'index',
    'model',
    'storage',
  ]);
});

const HANDED = { title: 'Book the plumber', goal: 'For the kitchen tap', deadline: '2026-03-06' };

test('work that the model made no card for gets one from the flush, and never a second', async () => {
  const { alice, model, pass } = await newWorld();
  const invented = { title: 'Launch rocket', goal: '', deadline: 'soon' };
  model.small = smallModel({ facts: [], tasks: [HANDED, { ...HANDED, title: 'Book a plumber' }, invented] });

  for (const session of ['main', 'main', 'other']) {
    await alice.ask('Book the plumber for the kitchen tap by Friday', { session });
    await pass(11 * MINUTE);
  }

  expect(await alice.tasks()).toMatchObject([
    { title: 'Book the plumber', inferred: true, dueAt: '2026-03-06T23:59:00.000Z' },
  ]);
  expect(lastMessageOf(model.smallRequests.at(-1))).toContain('<tasks>\n- Book the plumber (ready)');
});

test('the flush cards only what the model left out', async () => {
  const { alice, model, pass } = await newWorld();
  model.small = smallModel({
    facts: [],
    tasks: [HANDED, { title: 'Renew the passport', goal: '', deadline: '' }],
  });
  model.otherwise = plan(
    use('task', { action: 'create', title: 'Get the leak seen to', goal: 'Find a plumber' }),
    say('OK'),
  );

  await alice.ask('Book the plumber for the kitchen tap, and renew my passport');
  await pass(11 * MINUTE);

  expect(await alice.tasks()).toMatchObject([
    { title: 'Get the leak seen to', inferred: false },
    { title: 'Renew the passport' },
  ]);
});
