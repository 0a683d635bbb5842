import { expect, test } from 'vitest';
import { A, shownText } from '../support/client.ts';
import {
  echo,
  httpError,
  lastMessageOf,
  latch,
  messagesOf,
  NEVER,
  resultsOf,
  say,
  use,
} from '../support/scripts.ts';
import { newWorld } from '../support/world.ts';

/** Starts a turn and holds it inside its first model call. */
async function inMidTurn(first, options) {
  const world = await newWorld(options);
  const held = latch();
  world.model.will({ ...first, hold: held.opened });
  const run = await world.alice.send('Plan the trip');
  await expect.poll(() => world.model.requests).toHaveLength(1);
  return { ...world, run, resume: held.open };
}

const cancel = (user, run) => user.post(`/v1/runs/${run.id}/cancel?wait=8`);

test('a message steers the turn after its tool results, and shares its reply', async () => {
  const { alice, model, run, resume } = await inMidTurn(use('ls', {}));
  model.will(say('By train, then.'));
  const steering = await alice.send('By train, please');
  resume();

  expect(await alice.ended(run)).toMatchObject({
    status: 'succeeded',
    reply: 'By train, then.',
    usage: { modelCalls: 2 },
  });
  expect(await alice.ended(steering)).toMatchObject({
    status: 'succeeded',
    reply: 'By train, then.',
    joined: run.id,
    usage: { modelCalls: 0 },
  });
  expect(model.requests[1].messages.at(-1).content.map(({ type }) => type)).toEqual([
    'tool_result',
    'text',
    'text',
  ]);
  expect(lastMessageOf(model.requests[1])).toContain('By train, please');
  expect(await alice.history()).toEqual([
    'user: Plan the trip',
    'user: By train, please',
    'assistant: By train, then.',
  ]);
  expect(await alice.events(steering)).toMatchObject([
    { id: 1, type: 'joined', runId: run.id },
    { id: 2, type: 'done' },
  ]);
});

test('a message that comes during the last step gets a turn of its own', async () => {
  const { alice, model, resume } = await inMidTurn(say('Here is the plan.'));
  model.will(echo);
  const next = await alice.send('And the hotel?');
  resume();

  expect(await alice.ended(next)).toMatchObject({ reply: 'Re: And the hotel?', joined: null });
});

test('a message that asks to follow waits, and none behind it jumps ahead', async () => {
  const { alice, model, resume } = await inMidTurn(use('ls', {}));
  model.will(say('Planned.'), echo, echo);
  await alice.send('two', { whenBusy: 'follow' });
  const last = await alice.send('three');
  resume();
  await alice.ended(last);

  const replies = (await alice.history()).filter((line) => line.startsWith('assistant'));
  expect(replies).toEqual(['assistant: Planned.', 'assistant: Re: two', 'assistant: Re: three']);
});

test('a reset falls between the messages around it, and keeps the history', async () => {
  const { alice, model, resume } = await inMidTurn(use('ls', {}));
  await alice.post(`${A}/sessions/main/reset`);
  const after = await alice.send('Something new');
  resume();
  await alice.ended(after);

  expect(model.requests.at(-1).messages).toHaveLength(1);
  expect(messagesOf(model.requests.at(-1)).replace(/<wakeful>.*<\/wakeful>/s, '')).not.toContain(
    'Plan the trip',
  );
  expect(await alice.history()).toEqual([
    'user: Plan the trip',
    'assistant: OK',
    'user: Something new',
    'assistant: OK',
  ]);
});

test('cancelling ends the model call, withdraws its text, and tells the model next time', async () => {
  const { alice, model, run } = await inMidTurn(say('Let me thi'));
  await expect.poll(async () => shownText(await alice.events(run))).toBe('Let me thi');

  expect(await cancel(alice, run)).toMatchObject({
    status: 'cancelled',
    reply: null,
    usage: { modelCalls: 1 },
  });
  expect(shownText(await alice.events(run))).toBe('');
  expect(await alice.ask('Never mind')).toMatchObject({ status: 'succeeded' });
  expect(messagesOf(model.requests[1])).toContain('The user cancelled');
});

test('cancelling between tools runs no more of them and leaves none unanswered', async () => {
  const cancelling = {
    name: 'cancelling',
    afterTool: async (_call, _result, { runId }) => void (await world.alice.post(`/v1/runs/${runId}/cancel`)),
  };
  const world = await newWorld({ features: [cancelling] });
  const { alice, model } = world;
  model.will({ tools: ['a.md', 'b.md'].map((path) => ({ name: 'write', input: { path, content: 'x' } })) });

  expect(await alice.ask('Write both')).toMatchObject({ status: 'cancelled' });
  expect([await alice.read('a.md'), await alice.read('b.md')]).toEqual(['x', undefined]);
  await alice.ask('What happened?');
  expect(resultsOf(model.requests[1]).map(({ content }) => content)).toEqual([
    'Saved a.md.',
    expect.stringContaining('Not run'),
  ]);
});

test('a queued message that is cancelled never reaches the model, and an ended run stays as it is', async () => {
  const { alice, model, run, resume, idle } = await inMidTurn(use('ls', {}));
  const queued = await alice.send('Forget I said this');

  expect(await alice.post(`/v1/runs/${queued.id}/cancel`)).toMatchObject({ status: 'cancelled' });
  resume();
  await idle();

  expect(model.requests.map(messagesOf).join()).not.toContain('Forget I said this');
  expect(await cancel(alice, run)).toMatchObject({ status: 'succeeded' });
});

test.each(['9', '300'])(
  'a run that is waiting %s s to retry is cancelled without the wait',
  async (retryAfter) => {
    const { alice, model } = await newWorld();
    model.will(httpError(429, 'rate_limit_error', { retryAfter }));
    const run = await alice.send('Hello');
    await expect.poll(async () => (await alice.events(run)).at(-1)?.type).toBe('retry');

    expect(await cancel(alice, run)).toMatchObject({ status: 'cancelled' });
  },
);

test('a busy session holds up no other', async () => {
  const { alice } = await inMidTurn(say('…', { hold: NEVER }));
  expect(await alice.ask('Quick one', { session: 'other' })).toMatchObject({ status: 'succeeded' });
});
