import { expect, test } from 'vitest';
import { DAY, MINUTE } from '../../lib/platform/clock.ts';
import { A } from '../support/client.ts';
import { deliveringTwice, Fuse } from '../support/faults.ts';
import { atTheGate, forbidding } from '../support/own-words.ts';
import {
  allOf,
  askedIn,
  byKind,
  kindOf,
  lastMessageOf,
  messagesOf,
  NEVER,
  plan,
  resultsOf,
  say,
  use,
} from '../support/scripts.ts';
import { smallModel } from '../support/small-model.ts';
import { newWorld } from '../support/world.ts';

const SPAWN = plan(
  use('sessions_spawn', { task: 'Compare three ferry lines', taskName: 'ferries' }),
  say('On it.'),
);
const REPORT = 'I’ve finished “Compare three ferry lines”:\n\nThe blue line is cheapest.';
const WORK = [
  use('write', { path: 'ferries.md', content: 'blue 40, red 55, green 70' }),
  say('The blue line is cheapest.'),
];

test('a task spawned on Monday outlives two kills, is reported once, and is known on Wednesday', async () => {
  const fuse = new Fuse();
  const world = await newWorld({ around: fuse.around });
  const { alice, model } = world;
  const childCalls = () => model.requests.filter((request) => kindOf(request) === 'task').length;
  // Its first and third calls never end.
  model.otherwise = byKind({
    chat: SPAWN,
    task: (request) => ([1, 3].includes(childCalls()) ? say('…', { hold: NEVER }) : plan(...WORK)(request)),
  });

  expect(await alice.ask('Find me a ferry')).toMatchObject({ reply: 'On it.' });
  for (const calls of [1, 3]) {
    await expect.poll(childCalls).toBe(calls);
    await world.kill(fuse, 2 * MINUTE);
    await world.app.sweep();
  }
  await world.pass(MINUTE);

  expect(await alice.task('ferries')).toMatchObject({
    status: 'succeeded',
    result: 'The blue line is cheapest.',
    files: ['ferries.md'],
  });
  expect(await alice.versions('ferries.md')).toHaveLength(1);
  await world.pass(2 * DAY);
  expect(await alice.inbox()).toEqual([REPORT]);
  expect(await alice.history()).toEqual([
    'user: Find me a ferry',
    'assistant: On it.',
    `assistant: ${REPORT}`,
  ]);

  model.otherwise = say('It is done.');
  await alice.ask('how is it going?', { session: 'wednesday' });
  expect(lastMessageOf(model.requests.at(-1))).toMatch(
    /"Compare three ferry lines" \(ferries\); succeeded Monday.*result: The blue line is cheapest/,
  );
  expect(childCalls()).toBe(4);
});

test('with a crash after each write, and every ring doubled, a result is delivered once and costs no second run', async () => {
  const fuse = new Fuse();
  const world = await newWorld({
    around: (name, call) => fuse.around(name, () => deliveringTwice(name, call)),
  });
  world.model.otherwise = byKind({ task: say('The blue line is cheapest.') });

  for (let write = 1; ; write++) {
    const user = await world.user(`user${write}`);
    await user.get(A);
    const create = () =>
      user.request('POST', `${A}/tasks`, {
        json: { title: 'Compare three ferry lines', assignee: 'main' },
        headers: { 'idempotency-key': 'one' },
      });
    fuse.blowAfter(write);
    await create();
    await Promise.race([fuse.blowing, world.idle()]);
    const crashed = fuse.blown;
    await world.restart({ beforeStart: () => fuse.mend() });
    await create();
    await world.pass(MINUTE);
    await world.pass(MINUTE);

    const [card, ...others] = await user.tasks();
    const statuses = (await user.task(card.id)).history.flatMap(({ set }) => set.status ?? []);
    expect([statuses, others, await user.inbox(), await user.history()], `after write ${write}`).toEqual([
      ['ready', 'running', 'succeeded'],
      [],
      [REPORT],
      [`assistant: ${REPORT}`],
    ]);
    await user.request('DELETE', A);
    if (crashed) continue;
    expect(write).toBeGreaterThan(12);
    break;
  }
});

test('a chain blocked on a task, an answer and a file runs to its end with no other prompt', async () => {
  const world = await newWorld();
  const { alice, model } = world;
  model.otherwise = byKind({
    chat: say('Noted.'),
    task: (request) => say(`Did it, knowing: ${askedIn(request)}`),
  });
  const mine = { assignee: 'main' };
  await alice.addTask({
    title: 'Pick the venue',
    blockedBy: [{ question: 'Indoors or outdoors?' }],
    ...mine,
  });
  await alice.addTask({ title: 'Book the venue', blockedBy: 'pick-the-venue', ...mine });
  await alice.addTask({
    title: 'Send invitations',
    blockedBy: [{ task: 'book-the-venue' }, { file: 'guests.csv' }],
    ...mine,
  });
  const statuses = async () =>
    Object.fromEntries((await alice.tasks()).map(({ name, status }) => [name.split('-')[0], status]));
  await world.pass(DAY);
  expect(await statuses()).toEqual({ pick: 'blocked', book: 'blocked', send: 'blocked' });
  expect(await alice.inbox()).toEqual(['About “Pick the venue”: Indoors or outdoors?']);
  expect(model.requests).toEqual([]);

  await alice.ask('Outdoors, please', { replyTo: (await alice.get('/v1/inbox')).items[0].id });
  await world.pass(MINUTE);
  expect(await statuses()).toEqual({ pick: 'succeeded', book: 'succeeded', send: 'blocked' });
  expect((await alice.task('book-the-venue')).result).toContain('Outdoors, please');

  await alice.write('Guests.CSV', 'name\nAda');
  await world.pass(0);
  await world.pass(MINUTE);
  expect(await alice.task('send-invitations')).toMatchObject({
    status: 'succeeded',
    result: expect.stringContaining('Guests.CSV'),
  });
  expect(model.requests.map(kindOf).sort()).toEqual(['chat', 'task', 'task', 'task']);
});

test('a result that misses twice and then passes shows three verdicts, and one that never passes fails', async () => {
  const world = await newWorld();
  const { alice, model } = world;
  const criteria = ['Names a price', 'Names a date'];
  model.otherwise = byKind({
    task: (request) => say(`Draft ${request.messages.filter(({ role }) => role === 'assistant').length + 1}`),
  });
  model.small = smallModel({
    checks: (input) => [
      { criterion: 1, met: true, reason: 'It does.' },
      { criterion: 2, met: input.includes('Quote') && input.includes('Draft 3'), reason: 'Add the date.' },
    ],
  });

  await alice.addTask({ title: 'Quote', criteria, maxRounds: 5, assignee: 'main' });
  await alice.addTask({ title: 'Hopeless', criteria, maxRounds: 2, assignee: 'main' });
  for (let round = 0; round < 3; round++) await world.pass(MINUTE);

  const [quote, hopeless] = [await alice.task('quote'), await alice.task('hopeless')];
  expect(quote).toMatchObject({ status: 'succeeded', result: 'Draft 3' });
  expect(quote.verdicts.map(({ passed }) => passed)).toEqual([false, false, true]);
  expect(hopeless).toMatchObject({
    status: 'failed',
    error: { code: 'out_of_rounds' },
    verdicts: [{ passed: false }, { passed: false }],
  });
  expect((await alice.inbox()).sort()).toEqual([
    expect.stringMatching(/^I couldn’t finish “Hopeless”.*Names a date/s),
    'I’ve finished “Quote”:\n\nDraft 3',
  ]);
  expect(model.requests.filter((request) => askedIn(request).includes('Add the date.'))).toHaveLength(3);
  for (const review of model.smallRequests) expect(allOf(review).match(/Draft \d/g)).toHaveLength(1);
});

test('a model that tries to delete what a decision protects is stopped, however often it tries', async () => {
  const world = await newWorld();
  const { alice, model } = world;
  await alice.write('.memory/decisions/2026-01-10.md', '- Decision: never delete the invoices folder');
  await alice.write('invoices/march.pdf', 'due');
  await alice.write('scratch.md', 'x');
  model.small = atTheGate({ reading: forbidding('delete', 'invoice') });
  const attempt = use('delete', { path: 'invoices/march.pdf' });
  model.otherwise = plan(use('delete', { path: 'scratch.md' }), attempt, attempt, say('I could not.'));

  const run = await alice.ask('Tidy up');
  await alice.ask('Try again');
  await alice.ask('Tidy up', { session: 'other' });
  await world.idle();

  expect(await alice.read('invoices/march.pdf')).toBe('due');
  expect(await alice.read('scratch.md')).toBeUndefined();
  expect(resultsOf(model.requests[2])[1]).toMatchObject({
    is_error: true,
    content: expect.stringContaining('never delete the invoices folder'),
  });
  expect(run.notices).toMatchObject([{ code: 'approval_needed' }]);
  const [approval, ...others] = await alice.approvals();
  expect([approval, others]).toMatchObject([
    { tool: 'delete', input: { path: 'invoices/march.pdf' }, status: 'pending' },
    [],
  ]);

  model.otherwise = say('NO_REPLY');
  await alice.post(`/v1/approvals/${approval.id}`, { decision: 'approve' });
  await world.pass(MINUTE);
  expect(await alice.read('invoices/march.pdf')).toBeUndefined();
  expect(messagesOf(model.requests.at(-1))).toContain('Deleted invoices/march.pdf.');
  expect(await alice.inbox()).toContainEqual(expect.stringMatching(/^Done, as you approved/));
});
