import { expect, test } from 'vitest';
import { A } from '../../support/client.ts';
import { startOutside } from '../../support/outside.ts';
import { say, use } from '../../support/scripts.ts';
import { newWorld } from '../../support/world.ts';

const reopen = (user, { id }) => user.post(`${A}/tasks/${id}/reopen`, {});

test.each(['succeeded', 'cancelled'])(
  'a task that has %s is reopened, and what waited for it waits again',
  async (status) => {
    const { alice } = await newWorld({ working: false });
    const first = await alice.addTask({ title: 'Passport' });
    await alice.addTask({ title: 'Flight', blockedBy: first.id });
    await alice.addTask({ title: 'Unrelated' });
    await alice.editTask(first.id, { status });

    expect(await reopen(alice, first)).toMatchObject({ status: 'ready', endedAt: null });

    expect(await alice.task('Flight')).toMatchObject({
      status: 'blocked',
      blockedBy: [{ id: first.id, state: 'waiting' }],
    });
    expect((await alice.task('Unrelated')).status).toBe('ready');
    expect(await alice.tasks({ status: 'ended' })).toEqual([]);
    await alice.editTask(first.id, { status: 'succeeded' });
    expect((await alice.task('Flight')).status).toBe('ready');
  },
);

test('a reopened task waits for what it waited for, however often it is asked, and an edit still cannot reopen', async () => {
  const { alice } = await newWorld();
  const task = await alice.addTask({ title: 'File the tax', blockedBy: { file: 'statement.pdf' } });
  await alice.editTask(task.id, { status: 'cancelled' });
  const edit = await alice.request('PATCH', `${A}/tasks/${task.id}`, { json: { status: 'ready' } });

  await reopen(alice, task);

  expect(edit.body.code).toBe('illegal_transition');
  expect(await reopen(alice, task)).toMatchObject({
    status: 'blocked',
    blockedBy: [{ path: 'statement.pdf' }],
  });
});

test('a search finds open and ended tasks by all of its words, a page at a time', async () => {
  const { alice } = await newWorld();
  await alice.addTask({ title: 'Call the BANK', goal: 'About the loan' });
  for (const title of ['Bank loan one', 'Bank card', '给银行打电话', 'Bank loan two'])
    await alice.addTask({ title, status: 'succeeded' });
  const titlesOf = ({ items }) => items.map(({ title }) => title);

  const page = await alice.get(`${A}/tasks?q=loan+bank&limit=2`);

  expect(titlesOf(page)).toEqual(['Call the BANK', 'Bank loan two']);
  expect(titlesOf(await alice.get(`${A}/tasks?q=loan+bank&cursor=${page.nextCursor}`))).toEqual([
    'Bank loan one',
  ]);
  expect(await alice.tasks({ status: 'ended', q: '银行' })).toHaveLength(1);
});

test('a question that came from outside text is still labelled when its task is reopened', async () => {
  const outside = await startOutside();
  const { alice, model, idle } = await newWorld({ env: outside.env });
  const task = await alice.addTask({ title: 'Book' });
  const block = { action: 'update', task: task.id, blockedBy: [{ question: 'Shall I wire the money?' }] };
  model.will(use('web_search', { query: 'hotels' }), use('task', block), say('Asked.'));
  await alice.ask('Look for a hotel');
  expect(await alice.task(task.id)).toMatchObject({ trust: 'untrusted', untrustedFields: ['blockedBy'] });
  await alice.editTask(task.id, { status: 'cancelled' });

  expect((await reopen(alice, task)).untrustedFields).toEqual(['blockedBy']);
  await idle();
  expect((await alice.get('/v1/inbox')).items[0]).toMatchObject({ kind: 'question', trust: 'untrusted' });
});
