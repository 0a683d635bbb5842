import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../../lib/platform/clock.ts';
import { A } from '../../support/client.ts';
import { askedIn, byKind, kindOf, plan, resultsOf, say, use } from '../../support/scripts.ts';
import { addCards, countingReads } from '../../support/tasks.ts';
import { newWorld } from '../../support/world.ts';

test('a card needs only a title, is found by id, name or title, and is kept when it ends', async () => {
  const { alice } = await newWorld();
  await alice.patch('/v1/me', { timezone: 'Asia/Tokyo' });

  const card = await alice.addTask({ title: 'Renew the passport / 护照' });
  expect(card).toMatchObject({
    name: 'renew-the-passport-护照',
    status: 'ready',
    progress: null,
    result: null,
    dueAt: null,
    blockedBy: [],
  });
  expect(await alice.editTask(card.name, { dueAt: '2026-03-06', name: 'Passport' })).toMatchObject({
    dueAt: '2026-03-06T14:59:00.000Z',
  });
  await alice.editTask('PASSPORT', { status: 'succeeded', result: 'Collected' });

  for (const word of [card.id, 'passport', card.title])
    expect(await alice.task(word)).toMatchObject({ id: card.id, status: 'succeeded' });
  expect(
    (await alice.task(card.id)).history.map(({ by, set }) => [by, set.status ?? set.result ?? set.name]),
  ).toEqual([
    ['user', 'ready'],
    ['user', 'Passport'],
    ['user', 'Collected'],
    ['user', 'succeeded'],
  ]);
  expect(await alice.tasks({ status: 'open' })).toEqual([]);
  expect(await alice.tasks({ status: 'succeeded' })).toHaveLength(1);
});

test('a list pages through the open tasks and then the ended ones', async () => {
  const { alice } = await newWorld();
  for (const [title, status] of [
    ['a', 'failed'],
    ['b'],
    ['c', 'succeeded'],
    ['d'],
    ['e', 'cancelled'],
    ['f'],
  ])
    await alice.addTask({ title, status });

  const titles = [];
  for (let cursor = ''; cursor !== null; ) {
    const page = await alice.get(`${A}/tasks?limit=2&cursor=${cursor}`);
    titles.push(page.items.map(({ title }) => title).join(''));
    cursor = page.nextCursor;
  }

  expect(titles).toEqual(['bd', 'fe', 'ca']);
});

test('bad input is refused with its cause, for the client as for the model, and changes nothing', async () => {
  const { alice, model } = await newWorld();
  for (const title of ['Twin', 'Twin', 'First']) await alice.addTask({ title });
  await alice.addTask({ title: 'Over', status: 'cancelled' });
  await alice.addTask({ title: 'Second', blockedBy: 'first' });
  await alice.addTask({ title: 'Third', blockedBy: 'second' });
  const before = await alice.tasks();
  const cases = [
    ['nothing', { status: 'running' }, 404, 'not_found', /no task "nothing"/],
    ['twin', { status: 'running' }, 409, 'ambiguous_name', /2 open tasks.*task_\w+, task_/],
    ['over', { status: 'running' }, 409, 'illegal_transition', /is cancelled, and cannot become running/],
    ['second', { status: 'running' }, 409, 'illegal_transition', /is blocked/],
    ['first', { status: 'blocked' }, 400, 'invalid_request', /what the task waits for/],
    ['first', { status: 'finished' }, 400, 'invalid_request', /status.*succeeded/],
    ['first', { title: 'New', dueAt: 'whenever' }, 400, 'invalid_request', /dueAt: "whenever"/],
    ['first', { dueAt: '2026-02-30' }, 400, 'invalid_request', /not a real date/],
    ['first', { blockedBy: [{ task: 'third' }] }, 409, 'dependency_cycle', /first → third → second → first/],
    ['first', { blockedBy: [{ task: 'first' }] }, 409, 'dependency_cycle', /cycle/],
    ['first', { blockedBy: [{ file: '../x' }] }, 400, 'invalid_path', /\.\./],
  ];

  for (const [task, json, status, code, cause] of cases) {
    expect((await alice.request('PATCH', `${A}/tasks/${task}`, { json })).body).toMatchObject({
      status,
      code,
      detail: expect.stringMatching(cause),
    });
  }
  model.will({
    tools: cases.map(([task, fields]) => ({ name: 'task', input: { action: 'update', task, ...fields } })),
  });
  await alice.ask('Go');

  expect(resultsOf(model.requests[1])).toMatchObject(
    cases.map((one) => ({ is_error: true, content: expect.stringMatching(one[4]) })),
  );
  expect(await alice.tasks()).toEqual(before);
});

test('writers to one card at once lose nothing, and two cannot make a cycle between them', async () => {
  const { alice } = await newWorld();
  for (const title of ['a', 'b']) await alice.addTask({ title });
  const notes = Array.from({ length: 30 }, (_, index) => ({ progress: `note ${index}` }));
  const block = (one, other) => alice.request('PATCH', `${A}/tasks/${one}`, { json: { blockedBy: other } });

  await Promise.all(
    [...notes, { priority: 'high' }, { nextStep: 'Call' }].map((fields) => alice.editTask('a', fields)),
  );
  const blocks = await Promise.all([block('a', 'b'), block('b', 'a')]);

  const card = await alice.task('a');
  expect(card).toMatchObject({ priority: 'high', nextStep: 'Call' });
  expect(card.history.map(({ set }) => set)).toEqual(expect.arrayContaining(notes));
  expect(blocks.map(({ status }) => status).sort()).toEqual([200, 409]);
});

test('listing tasks reads no more with 10,000 finished ones than with 200', async () => {
  const reads = countingReads();
  const world = await newWorld({ around: reads.around });
  await world.alice.addTask({ title: 'Open' });
  const cost = async (finished) => {
    await addCards(world, finished, () => ({ status: 'succeeded' }));
    const rows = [];
    for (const query of [{}, { status: 'open' }, { status: 'failed' }, { status: 'succeeded' }])
      rows.push(await reads.during(() => world.alice.tasks(query)));
    return rows;
  };

  const few = await cost(200);
  expect(await cost(9800)).toEqual(few);
});

test('a freed task with no assignee wakes the agent once, and a lazy reply does not close it', async () => {
  const { alice, model, pass } = await newWorld();
  await alice.addTask({ title: 'Receive the lease' });
  await alice.addTask({ title: 'Sign the lease', blockedBy: 'receive-the-lease' });

  await alice.editTask('receive-the-lease', { status: 'succeeded' });
  expect(await alice.task('sign-the-lease')).toMatchObject({ status: 'ready', blockedBy: [] });
  await pass(DAY);

  expect(model.requests.map(kindOf)).toEqual(['wake']);
  expect(askedIn(model.requests[0])).toMatch(/Sign the lease.*"Receive the lease".*is done/s);
  expect(await alice.task('sign-the-lease')).toMatchObject({ status: 'ready' });
  expect([await alice.inbox(), await alice.history(), (await alice.get(`${A}/sessions`)).items]).toEqual([
    [],
    [],
    [],
  ]);
});

test('one task frees more than fit in a transaction', async () => {
  const world = await newWorld();
  const { id } = await world.alice.addTask({ title: 'Gate' });
  await addCards(world, 120, () => ({
    status: 'blocked',
    blockedBy: [{ kind: 'task', id, state: 'waiting' }],
  }));

  await world.alice.editTask(id, { status: 'succeeded' });
  await world.idle();

  expect(await world.alice.tasks({ status: 'blocked' })).toEqual([]);
  expect(world.model.requests.flatMap((request) => askedIn(request).match(/^Task task_/gm))).toHaveLength(
    120,
  );
});

test('a task whose blocker fails stays blocked, and shows why', async () => {
  const { alice, model, idle } = await newWorld();
  await alice.addTask({ title: 'Visa' });
  const { id } = await alice.addTask({ title: 'Flights', blockedBy: 'visa' });

  await alice.editTask('visa', { status: 'failed' });
  await idle();
  await alice.ask('Hello');

  expect(await alice.task(id)).toMatchObject({
    status: 'blocked',
    blockedBy: [{ kind: 'task', state: 'failed' }],
  });
  expect((await alice.get(`${A}/sentinels`)).tasks.findings).toEqual([
    { taskId: id, kind: 'blocker_failed', level: 'red' },
  ]);
  expect(JSON.stringify(model.requests[0].messages)).toMatch(/Flights.*RED: blocker failed.*which failed/);
});

test('a file that is saved straight into the folder frees its task', async () => {
  const { alice, pass, workspaceFolder } = await newWorld();
  const { id } = await alice.addTask({ title: 'Read the scan', blockedBy: { file: 'scan.pdf' } });
  await pass(MINUTE);

  writeFileSync(join(workspaceFolder, 'scan.pdf'), '%PDF');
  await pass(10_000);

  expect(await alice.task(id)).toMatchObject({ status: 'ready' });
  expect((await alice.get(`${A}/sentinels`)).tasks.freed).toMatchObject([{ taskId: id }]);
});

test('an answer comes by the API or from another session, but not from a message sent before the question', async () => {
  const { alice, model, idle } = await newWorld();
  const ask = (title) => use('task', { action: 'create', title, blockedBy: [{ question: 'Which day?' }] });
  model.will(
    async () => (await alice.send('And hurry', { whenBusy: 'follow' })) && ask('Dentist'),
    ask('Barber'),
  );
  await alice.ask('Book them');
  await idle();
  expect(await alice.tasks({ status: 'blocked' })).toHaveLength(2);

  await alice.editTask('dentist', { answer: 'Friday' });
  model.otherwise = byKind({
    chat: plan(use('task', { action: 'update', task: 'barber', answered: true }), say('OK')),
  });
  await alice.ask('The barber on Monday', { session: 'phone' });

  expect(await alice.tasks()).toMatchObject([
    { status: 'ready', answer: 'Friday' },
    { status: 'ready', answer: 'The barber on Monday' },
  ]);
});

test('a model that frees one task with another for ever is woken only so often', async () => {
  const { alice, model, pass } = await newWorld();
  const task = (input) => ({ name: 'task', input });
  const again = [
    task({ action: 'create', title: 'key' }),
    task({ action: 'create', title: 'lock', blockedBy: [{ task: 'key' }] }),
    task({ action: 'update', task: 'key', status: 'succeeded' }),
  ];
  model.otherwise = plan({ tools: again }, say('OK'));

  await alice.ask('Go');
  await pass(HOUR);

  expect(model.requests.filter((request) => kindOf(request) === 'wake')).toHaveLength(2 * 50);
});

test('an idempotency key gives its card again, and is refused for another task', async () => {
  const { alice } = await newWorld();
  const add = (title) =>
    alice.request('POST', `${A}/tasks`, { json: { title }, headers: { 'idempotency-key': 'one' } });

  const first = await add(' Book the  dentist ');

  expect(await add(' Book the  dentist ')).toMatchObject({ status: 201, text: first.text });
  expect((await add('Book the vet')).text).toContain('idempotency_key_reused');
  expect((await alice.get(`${A}/tasks`)).items).toHaveLength(1);
});
