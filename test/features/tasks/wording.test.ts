import { expect, test } from 'vitest';
import { titleFor } from '../../../lib/features/tasks/spawn-input.ts';
import { DAY, MINUTE } from '../../../lib/platform/clock.ts';
import { A } from '../../support/client.ts';
import {
  allOf,
  askedIn,
  byKind,
  httpError,
  kindOf,
  plan,
  resultsOf,
  say,
  use,
} from '../../support/scripts.ts';
import { newWorld } from '../../support/world.ts';

const LONG = `Compare the ferries. ${'Look at every line and every day. '.repeat(4)}`;
const requestsOf = ({ requests }, kind) => requests.filter((request) => kindOf(request) === kind);
const REFUSED = httpError(400, 'invalid_request_error');

test.each([
  [{ task: LONG, title: 'Ferries to Split' }, 'Ferries to Split'],
  [{ task: LONG, taskName: 'ferry-prices' }, 'ferry prices'],
  [{ task: LONG }, 'Compare the ferries.'],
  [{ task: 'Count the birds\nOn the lake', taskName: 'birds' }, 'Count the birds'],
])('a spawned card has a title that reads whole', (input, title) => {
  expect(titleFor(input)).toBe(title);
});

test('the model is told of the other agents and may name one, and a sub-agent that gives up is told so', async () => {
  const { alice, model, idle } = await newWorld();
  await alice.patch('/v1/me', { language: 'zh-Hant' });
  await alice.post('/v1/agents', { id: 'a2', name: '小芬' });
  const spawn = (agent) => use('sessions_spawn', { title: '訂船票', task: LONG, agent });
  model.otherwise = byKind({
    chat: plan(spawn('Nobody'), spawn('小芬'), say('好')),
    task: plan(use('task', { action: 'update', status: 'failed' }), say('票賣完了。')),
  });

  await alice.ask('去吧');
  await idle();

  expect(allOf(model.requests[0])).toContain('- a2: 小芬');
  expect(resultsOf(model.requests[1])[0].content).toContain('a2 ("小芬")');
  expect(resultsOf(requestsOf(model, 'task')[1])[0].content).toMatch(/^Saved. The task will count as failed/);
  expect(await alice.tasks()).toMatchObject([{ assignee: 'a2', status: 'failed' }]);
  expect(await alice.inbox()).toEqual([
    '「訂船票」沒能完成。我沒找到可行的辦法。\n\n目前的結果：\n\n票賣完了。',
  ]);
});

test('calls on tasks, and what a card waits for, are put in words with titles', async () => {
  const { alice, model } = await newWorld();
  const { id } = await alice.addTask({ title: 'Dates' });
  const flight = await alice.addTask({ title: 'Flight', blockedBy: id });
  await alice.patch(`${A}/trust`, { levels: { tasks: 'confirm' } });
  const change = {
    task: flight.id,
    dueAt: '2026-03-06T12:00',
    goal: 'Aisle\nPriority: low',
    blockedBy: [{ task: id }],
  };
  model.will(
    use('task', { action: 'update', ...change }),
    use('task', { action: 'update', task: id, status: 'cancelled' }),
    use('sessions_spawn', { title: 'Hotels', task: 'Find three', after: [id] }),
    say('Asked.'),
  );

  await alice.ask('Go');

  expect(flight.blockedBy).toMatchObject([{ id, description: '“Dates”' }]);
  expect((await alice.approvals()).map(({ summary }) => summary).sort()).toEqual([
    'Cancel the task “Dates”',
    'Change the task “Flight”\nDue: Fri 6 Mar, 12:00\nWhat to do: Aisle Priority: low\nIt waits for “Dates”',
    'Work on “Hotels” in the background\nWhat to do: Find three\nIt waits for “Dates”',
  ]);
});

async function freed(script) {
  const world = await newWorld();
  world.model.otherwise = script;
  await world.alice.addTask({ title: 'Dinner', blockedBy: { question: 'When?' } });
  await world.alice.editTask('dinner', { answer: 'Seven' });
  await world.idle();
  return world;
}

test('a failed wake is tried again, with what it was to be told', async () => {
  const { alice, model, live } = await freed(REFUSED);
  model.otherwise = plan(use('message', { message: 'Booked for seven.' }), say('Done'));

  await live(2 * MINUTE);
  expect(askedIn(model.requests[1])).toMatch(/failed.*Dinner.*Seven/s);
  await live(DAY);

  expect(await alice.inbox()).toEqual(['About “Dinner”: When?', 'Booked for seven.']);
});

test.each([
  ['keeps failing', REFUSED, 4],
  ['has had an effect', plan(use('write', { path: 'table.md', content: 'Booked' }), REFUSED), 2],
])('a wake that %s is given up, and the owner is told which task is left', async (_, script, requests) => {
  const { alice, model, live } = await freed(script);

  await live(DAY);

  expect(model.requests).toHaveLength(requests);
  expect((await alice.get('/v1/inbox')).items).toMatchObject([
    { code: 'task_wake_failed', text: expect.stringMatching(/^I tried to go on with “Dinner”, but/) },
    { kind: 'question' },
  ]);
});

test('quiet hours do not hold back a question that came up in a chat', async () => {
  const { alice, model, idle } = await newWorld();
  await alice.patch('/v1/me', { quietHours: { start: '00:00', end: '23:59' } });
  model.will(
    use('task', { action: 'create', title: 'Hotel', blockedBy: [{ question: 'Which night?' }] }),
    say('OK'),
  );

  await alice.ask('Book a hotel');
  await alice.addTask({ title: 'Dentist', blockedBy: { question: 'Which day?' } });
  await idle();

  expect(await alice.inbox()).toEqual(['About “Hotel”: Which night?']);
});
