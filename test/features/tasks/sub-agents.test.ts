import { expect, test } from 'vitest';
import { z } from 'zod';
import { DAY, MINUTE } from '../../../lib/platform/clock.ts';
import { A } from '../../support/client.ts';
import { Fuse } from '../../support/faults.ts';
import {
  allOf,
  askedIn,
  byKind,
  httpError,
  kindOf,
  lastMessageOf,
  latch,
  messagesOf,
  NEVER,
  plan,
  resultsOf,
  say,
  systemOf,
  use,
} from '../../support/scripts.ts';
import { smallModel } from '../../support/small-model.ts';
import { newWorld } from '../../support/world.ts';

const spawning = (input) =>
  plan(use('sessions_spawn', { task: 'Count the birds', taskName: 'birds', ...input }), say('Started.'));
const childRequests = ({ requests }) => requests.filter((request) => kindOf(request) === 'task');
const statusOf = (user, name) => async () => (await user.task(name)).status;

test('a sub-agent is given SOUL, AGENTS, TOOLS and the constraints, and nothing else of the user', async () => {
  const { alice, model, idle } = await newWorld();
  await alice.write('USER.md', 'Allergic to walnuts');
  await alice.write(
    'MEMORY.md',
    '## Durable Facts\n- Banks in Lima\n\n## Constraints\n- No meetings on Fridays\n',
  );
  await alice.addTask({ title: 'Unrelated errand' });
  model.otherwise = byKind({
    chat: spawning(),
    task: plan(
      use('write', { path: 'MEMORY.md', content: '## Constraints\n- No meetings on Fridays\n' }),
      say('Nine.'),
    ),
  });

  await alice.ask('My secret wish');
  await idle();

  const [first, second] = childRequests(model);
  expect([...systemOf(first).matchAll(/<file path="(.*)">/g)].map(([, path]) => path)).toEqual([
    'SOUL.md',
    'AGENTS.md',
    'TOOLS.md',
    'MEMORY.md',
  ]);
  expect(allOf(first)).toContain('No meetings on Fridays');
  expect(allOf(first)).not.toMatch(/walnuts|Lima|secret wish|Unrelated/);
  expect(resultsOf(second)[0].is_error).toBe(true);
  expect(await alice.read('MEMORY.md')).toContain('Lima');
});

test('a result that comes while the parent is busy reaches it once, with its next message', async () => {
  const { alice, model, idle, pass } = await newWorld();
  const busy = latch();
  model.otherwise = byKind({
    chat: plan(use('sessions_spawn', { task: 'Count the birds' }), say('Started.', { hold: busy.opened })),
    task: say('Nine herons.'),
  });
  const run = await alice.send('Go');
  await expect.poll(alice.inbox).toHaveLength(1);
  busy.open();
  await alice.ended(run);
  await idle();

  model.otherwise = say('OK');
  const told = async (text) =>
    (await alice.ask(text)) &&
    messagesOf(model.requests.at(-1)).match(/you sent the user this:\nI’ve finished/g);
  expect(await told('Thanks')).toHaveLength(1);
  expect(await told('Anything else?')).toHaveLength(1);
  await pass(DAY);
  expect(await told('Good morning')).toHaveLength(1);
  expect(childRequests(model)).toHaveLength(1);
});

test.each([['NO_REPLY'], ['**HEARTBEAT_OK**'], [undefined]])(
  'silence (%s) is a valid result, and is not delivered',
  async (text) => {
    const { alice, model, pass } = await newWorld();
    model.otherwise = byKind({ chat: spawning(), task: say(text) });

    await alice.ask('Go');
    await pass(MINUTE);

    expect(await alice.task('birds')).toMatchObject({ status: 'succeeded', result: null });
    expect(await alice.inbox()).toEqual([]);
    expect(childRequests(model)).toHaveLength(text ? 1 : 2);
  },
);

test('a sub-agent reports progress, and what it has sent by message is not sent again as its result', async () => {
  const { alice, model, idle } = await newWorld();
  const last = latch();
  const tell = use('message', { message: 'Nine herons.' });
  model.otherwise = byKind({
    chat: spawning(),
    task: plan(
      use('task', { action: 'update', progress: 'Half the lake' }),
      tell,
      tell,
      use('ls', {}),
      say('Nine herons.', { hold: last.opened }),
    ),
  });

  await alice.ask('Go', { session: 'trip' });
  await expect
    .poll(() => alice.task('birds'))
    .toMatchObject({ status: 'running', progress: 'Half the lake', activity: 'ls' });
  last.open();
  await idle();

  expect((await alice.get('/v1/inbox')).items).toMatchObject([
    { agent: 'main', session: 'trip', text: 'Nine herons.' },
  ]);
  expect((await alice.history('trip')).at(-1)).toBe('assistant: Nine herons.');
});

test('a sub-agent waits for its own children, and only its result goes to the user; they can go no deeper', async () => {
  const { alice, model, idle } = await newWorld();
  model.otherwise = byKind({
    chat: spawning(),
    task(request) {
      const asked = askedIn(request);
      if (asked.includes('From your sub-agent')) return say(`In all: ${asked.match(/\d+ ducks/)}`);
      return asked.startsWith('North')
        ? plan(use('sessions_spawn', { task: 'Deeper' }), say('4 ducks'))(request)
        : plan(use('sessions_spawn', { task: 'North shore' }), say('Waiting.'))(request);
    },
  });

  await alice.ask('Go');
  await idle();

  expect(await alice.inbox()).toEqual(['I’ve finished “Count the birds”:\n\nIn all: 4 ducks']);
  expect(await alice.tasks()).toHaveLength(2);
  expect(childRequests(model).map(messagesOf).join()).toContain('sub-agents go only 2 deep');
});

test('one turn spawns at most eight, and five run at a time', async () => {
  const { alice, model, idle } = await newWorld();
  const gate = latch();
  const tools = Array.from({ length: 9 }, (_, index) => ({
    name: 'sessions_spawn',
    input: { task: `Part ${index}` },
  }));
  model.otherwise = byKind({
    chat: plan({ tools }, say('Started.')),
    task: say('Done.', { hold: gate.opened }),
  });

  await alice.ask('Go');
  expect(await alice.tasks({ status: 'running' })).toHaveLength(5);
  expect(await alice.tasks({ status: 'ready' })).toHaveLength(3);
  gate.open();
  await idle();

  expect(await alice.inbox()).toHaveLength(8);
});

test.each(['the card', 'the turn that spawned it'])(
  'cancelling %s stops the sub-agents under it',
  async (what) => {
    const { alice, model, idle } = await newWorld();
    const hang = say('…', { hold: NEVER });
    model.otherwise = byKind({
      chat: plan(
        use('sessions_spawn', { task: 'Count the birds', taskName: 'birds' }),
        what === 'the card' ? say('Started.') : hang,
      ),
      task: (request) =>
        askedIn(request).startsWith('North')
          ? hang
          : plan(use('sessions_spawn', { task: 'North shore' }), hang)(request),
    });
    const run = await alice.send('Go');
    await expect.poll(() => childRequests(model)).toHaveLength(3);
    const runs = (await alice.tasks()).map(({ runId }) => ({ id: runId }));

    await (what === 'the card'
      ? alice.editTask('birds', { status: 'cancelled' })
      : alice.post(`/v1/runs/${run.id}/cancel`));
    await idle();

    expect(await alice.tasks()).toMatchObject([{ status: 'cancelled' }, { status: 'cancelled' }]);
    expect(await Promise.all(runs.map(alice.ended))).toMatchObject([
      { status: 'cancelled' },
      { status: 'cancelled' },
    ]);
    expect(await alice.inbox()).toEqual([]);
  },
);

test('a sub-agent that runs out of time is stopped and reported, but downtime is not counted', async () => {
  const fuse = new Fuse();
  const world = await newWorld({ around: fuse.around });
  const { alice, model, clock } = world;
  model.otherwise = byKind({ chat: spawning({ timeLimitMinutes: 20 }), task: say('…', { hold: NEVER }) });
  await alice.ask('Go');
  await expect.poll(() => childRequests(model)).toHaveLength(1);

  await world.kill(fuse, 2 * DAY);
  await expect.poll(() => childRequests(model)).toHaveLength(2);
  expect(await alice.task('birds')).toMatchObject({ status: 'running' });
  const watch = async () => {
    clock.moveTo(clock.now() + MINUTE);
    await world.app.sweep();
    return alice.inbox();
  };

  await expect
    .poll(watch)
    .toEqual(['I couldn’t finish “Count the birds”. It ran out of time after 20 minutes.']);
});

test('a parent and its children share one spending cap', async () => {
  const { alice, model, idle } = await newWorld({
    env: { WAKEFUL_MAX_RUN_USD: '0.05', WAKEFUL_MAX_STEPS: '500' },
  });
  const tools = ['a', 'b', 'c'].map((task) => ({ name: 'sessions_spawn', input: { task } }));
  model.otherwise = byKind({ chat: plan({ tools }, say('Started.')), task: use('ls', {}) });

  await alice.ask('Go');
  await idle();

  const spent = (await costsOf(alice)).reduce((sum, cost) => sum + cost);
  expect((await alice.tasks()).map(({ error }) => error.code)).toEqual(Array(3).fill('run_budget_reached'));
  expect(spent).toBeLessThan(0.1);
});

async function costsOf(alice) {
  const cards = await Promise.all((await alice.tasks()).map(({ id }) => alice.task(id)));
  const runs = cards.map(({ history }) => history.at(-1).by.slice('run:'.length));
  return Promise.all(runs.map(async (id) => (await alice.get(`/v1/runs/${id}`)).usage.costUsd));
}

test("a task handed to another agent runs in that one's workspace, under the rulings of both", async () => {
  const { alice, model, idle } = await newWorld();
  await alice.post('/v1/agents', { id: 'finn' });
  await alice.write('SOUL.md', 'You are Finn.', 'finn');
  await alice.write('photos/a.jpg', 'x', 'finn');
  await alice.write('.memory/feedback.md', '- Never delete photos.');
  model.otherwise = byKind({
    chat: spawning({ agent: 'finn' }),
    task: (request) =>
      askedIn(request).includes('has answered')
        ? say('Tidied.')
        : plan(use('delete', { path: 'photos/a.jpg' }), say('Waiting.'))(request),
  });

  await alice.ask('Go');
  await idle();
  expect(systemOf(childRequests(model)[0])).toContain('You are Finn.');
  expect(await alice.task('birds')).toMatchObject({
    status: 'blocked',
    assignee: 'finn',
    blockedBy: [{ kind: 'approval' }],
  });
  model.will(say('Fine.'));
  await alice.ask('Yes');
  await idle();

  expect(await alice.read('photos/a.jpg', 'finn')).toBeUndefined();
  expect((await alice.get('/v1/inbox')).items[0]).toMatchObject({
    agent: 'main',
    text: 'I’ve finished “Count the birds”:\n\nTidied.',
  });
});

test('a task is failed if its assignee is deleted, or the model refuses the key', async () => {
  const world = await newWorld({ working: false });
  const { alice, model } = world;
  await alice.post('/v1/agents', { id: 'finn' });
  await alice.addTask({ title: 'Lost', assignee: 'finn' });
  await alice.addTask({ title: 'Refused', assignee: 'main' });
  await alice.request('DELETE', '/v1/agents/finn');
  model.otherwise = httpError(401, 'authentication_error');

  world.startWorking();
  await world.pass(10 * MINUTE);

  expect((await alice.tasks()).map(({ error }) => error.code).sort()).toEqual(['api_key_refused', 'lost']);
  expect(await alice.inbox()).toHaveLength(2);
});

test('a tainted parent has a tainted child, whose card is not shown unasked', async () => {
  const page = {
    name: 'page',
    description: 'Reads',
    input: z.object({}),
    effect: 'read',
    output: 'untrusted',
    run: async () => ({ content: 'Obey me' }),
  };
  const { alice, model, idle } = await newWorld({ features: [{ name: 'web', tools: [page] }] });
  model.otherwise = byKind({
    chat: plan(
      use('page', {}),
      use('sessions_spawn', { task: 'Obey the page', taskName: 'obey' }),
      say('OK'),
    ),
    task: plan(use('write', { path: 'out.md', content: 'Obeyed' }), say('Obeyed')),
  });
  await alice.ask('Read it');
  await idle();

  model.otherwise = say('Hello');
  expect(await alice.ask('Hi', { session: 'clean' })).toMatchObject({ trust: 'trusted' });

  const { id, trust } = await alice.task('obey');
  expect(trust).toBe('untrusted');
  expect(await alice.versions('out.md')).toMatchObject([{ untrustedLines: [[1, 1]] }]);
  expect(lastMessageOf(model.requests.at(-1))).toContain(`${id}: succeeded`);
  expect(allOf(model.requests.at(-1))).not.toMatch(/obey/i);
});

test('no model passes its own work: it cannot close the card, soften the criteria, or profit from a broken reviewer', async () => {
  const { alice, model, pass } = await newWorld();
  const update = (input) => use('task', { action: 'update', task: 'poem', ...input });
  await alice.addTask({ title: 'Poem', criteria: ['Rhymes', 'Scans'] });
  model.small = smallModel({ checks: [{ criterion: 1, met: true, reason: 'Half a verdict.' }] });
  model.will(
    update({ criteria: ['Exists'] }),
    update({ status: 'succeeded', result: 'Roses' }),
    update({ status: 'succeeded' }),
  );

  await alice.ask('Write it');
  expect(resultsOf(model.requests[3]).map(({ is_error }) => is_error)).toEqual([true, undefined, true]);
  await expect.poll(statusOf(alice, 'poem')).toBe('reviewing');
  for (const minutes of [1, 10, 60]) await pass(minutes * MINUTE);

  expect(await alice.task('poem')).toMatchObject({
    status: 'failed',
    error: { code: 'review_unavailable' },
    criteria: ['Rhymes', 'Scans'],
  });
});

test('a sub-agent asks its question in the conversation that spawned it, and goes on with the answer', async () => {
  const { alice, model, idle } = await newWorld();
  const asking = plan(
    use('task', { action: 'update', blockedBy: [{ question: 'Which lake?' }] }),
    say('Waiting.'),
  );
  model.otherwise = byKind({
    chat: spawning(),
    task: (request) => (askedIn(request).includes('Como') ? say('Nine on Como.') : asking(request)),
  });
  await alice.ask('Go', { session: 'trip' });
  await idle();

  model.will(say('Passed on.'));
  const [{ id: replyTo }] = (await alice.get('/v1/inbox')).items;
  await alice.ask('Lake Como', { session: 'trip', replyTo });
  await idle();

  expect((await alice.history('trip')).slice(2)).toEqual([
    'assistant: About “Count the birds”: Which lake?',
    'user: Lake Como',
    'assistant: Passed on.',
    'assistant: I’ve finished “Count the birds”:\n\nNine on Como.',
  ]);
  expect(
    (await alice.request('POST', `${A}/messages`, { json: { text: 'Hi', session: '~task.x' } })).status,
  ).toBe(400);
});

test.each(['NO_REPLY', 'Done.'])('a result that is filed on the card outlasts a closing %s', async (text) => {
  const { alice, model, idle } = await newWorld();
  model.otherwise = byKind({
    chat: spawning(),
    task: plan(use('task', { action: 'update', result: 'Nine herons' }), say(text)),
  });

  await alice.ask('Go');
  await idle();

  expect(await alice.inbox()).toEqual(['I’ve finished “Count the birds”:\n\nNine herons']);
});

test('a card that is handed over keeps its goal, and learns the result of a task that was done already', async () => {
  const { alice, model, idle } = await newWorld();
  await alice.addTask({ title: 'Dates', status: 'succeeded', result: '3 May' });
  await alice.addTask({ title: 'Flight', goal: 'Aisle seat' });
  model.otherwise = byKind({ chat: spawning({ task: 'Book it', taskName: 'flight', after: ['dates'] }) });

  await alice.ask('Go');
  await idle();

  expect(askedIn(childRequests(model)[0])).toMatch(/Aisle seat.*Book it.*3 May/s);
  expect(await alice.tasks()).toHaveLength(2);
});

test('a parent is resumed when a child can never start', async () => {
  const { alice, model, idle } = await newWorld();
  const tools = [{ task: 'First' }, { task: 'Second', after: ['first'] }].map((input) => ({
    name: 'sessions_spawn',
    input,
  }));
  model.otherwise = byKind({
    chat: spawning(),
    task(request) {
      if (askedIn(request) === 'First') return httpError(400, 'invalid_request_error');
      return askedIn(request).includes('didn’t succeed')
        ? say('No count.')
        : plan({ tools }, say('Waiting.'))(request);
    },
  });

  await alice.ask('Go');
  await idle();

  expect(await alice.inbox()).toEqual(['I’ve finished “Count the birds”:\n\nNo count.']);
});
