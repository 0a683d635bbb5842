import { expect, test } from 'vitest';
import { DAY, MINUTE } from '../../../lib/platform/clock.ts';
import { connectMail, mail, startOutside } from '../../support/outside.ts';
import { httpError, lastMessageOf, say, use } from '../../support/scripts.ts';
import { smallModel } from '../../support/small-model.ts';
import { newWorld } from '../../support/world.ts';

const SEARCH = use('web_search', { query: 'ferries' });
const send = (to) => ({ tools: [mail('send_mail', { to, body: 'Hello' })] });

const deadlineOf = (text) => (/Wednesday|周三/.test(text) ? '2026-03-04' : '');

/** A small model that makes a task of every request, or of its last sentence. */
const lazy = (partOf = (request) => request) =>
  smallModel({
    facts: [],
    tasks: (input) =>
      [...input.matchAll(/^User: (.*)/gm)]
        .map(([, request]) => partOf(request))
        .map((text) => ({ title: text, goal: text, deadline: deadlineOf(text) })),
  });

async function newScene(env = {}) {
  const outside = await startOutside();
  const world = await newWorld({ env: { ...outside.env, ...env } });
  await connectMail(world.alice, outside, 'auto');
  world.model.small = lazy();
  const turn = (text, ...steps) => {
    world.model.will(...steps);
    return world.alice.ask(text);
  };
  const cards = async () => (await world.alice.tasks()).map(({ title, status }) => `${status}: ${title}`);
  return { ...world, outside, turn, cards };
}

test('in a tainted chat, only the request that was dropped gets a card', async () => {
  const { alice, model, pass, idle, outside, turn, cards } = await newScene();
  await turn('Compare the ferry lines', SEARCH, say('Blue is cheapest.'));
  await turn('Mail Tom the plan for Wednesday', send('tom@example.com'), say('I have asked.'));
  await turn('Mail Ann the invoice', send('ann@example.com'), say('I have asked.'));
  await turn('给王芳发邮件', send('fang@example.com'), say('I have asked.'));
  await turn('Save a packing list', use('write', { path: 'packing.md', content: '- Hat' }), say('Saved.'));
  await turn('List my files', use('ls', {}), say('One.'));
  await turn('Draft the budget by Wednesday', say('I will.'));
  await turn('Read the lease', use('read', { path: 'lease.md' }), httpError(401, 'authentication_error'));
  for (const [to, decision] of Object.entries({ tom: 'approve', ann: 'deny' })) {
    const { id } = (await alice.approvals()).find(({ input }) => input.arguments.to.startsWith(to));
    await alice.post(`/v1/approvals/${id}`, { decision });
    await idle();
  }

  await pass(11 * MINUTE);

  const hidden = 'a reply was given, which is not shown here.';
  expect(
    lastMessageOf(model.smallRequests[0])
      .match(/^Record.*/gm)
      .slice(0, 6),
  ).toEqual([
    `Record: web_search: done; ${hidden}`,
    `Record: connector_call: approved later, then done; ${hidden}`,
    `Record: connector_call: denied by the user; ${hidden}`,
    `Record: connector_call: waiting for the user's approval, after which it is made without a task; ${hidden}`,
    `Record: write: done; ${hidden}`,
    `Record: ls: done; ${hidden}`,
  ]);
  expect(await cards()).toEqual(['ready: Draft the budget by Wednesday', 'ready: Read the lease']);
  expect(outside.sent()).toHaveLength(1);
});

test('a part that may have been left for later gets a card that waits for the owner', async () => {
  const { alice, model, live, turn, cards } = await newScene();
  model.small = lazy((request) => request.split('. ').at(-1));
  await turn('Mail Tom the ferry plan. Draft the budget by Wednesday', send('tom@example.com'), say('Sent.'));

  await live(DAY);

  expect(await cards()).toEqual(['blocked: Draft the budget by Wednesday']);
  expect(await alice.inbox()).toEqual([expect.stringContaining('Is it still to be done?')]);
});

test('a part with no deadline is not lost when the turn did something else', async () => {
  const { model, pass, turn, cards } = await newScene();
  const task = (title, leftOver) => ({ title, goal: '', deadline: '', leftOver });
  model.small = smallModel({
    facts: [],
    tasks: [task('Renew the passport'), task('Draft the budget', true), task('Ferry comparison')],
  });
  await turn(
    'Save a packing list, and renew my passport',
    use('write', { path: 'a.md', content: '- Hat' }),
    say('Saved.'),
  );
  await pass(20 * MINUTE);
  await turn('Mail Tom the plan, and draft the budget', send('tom@example.com'), say('Sent.'));
  await turn('Tell me which ferry line is cheapest', SEARCH, say('Blue.'));

  await pass(11 * MINUTE);

  expect((await cards()).sort()).toEqual(['blocked: Draft the budget', 'ready: Renew the passport']);
});

test('a request that was carried out after the agent asked for a detail is not taken up again unasked', async () => {
  const { pass, turn, cards } = await newScene();
  await turn('Mail Tom the ferry plan', say('To which address?'));
  await turn('Use home@example.com', send('home@example.com'), say('Sent.'));

  await pass(11 * MINUTE);

  expect(await cards()).toEqual(['blocked: Mail Tom the ferry plan']);
});

test('a request that a hidden reply alone may have met gets a card that waits for the owner', async () => {
  const { pass, turn, cards } = await newScene();
  await turn('Compare the ferry lines', SEARCH, say('Blue is cheapest.'));
  await turn('Write a poem on it', say('Blue, blue.'));

  await pass(11 * MINUTE);

  expect(await cards()).toEqual(['blocked: Write a poem on it']);
});

test('a mail that failed on its way may have gone, and gets no card', async () => {
  const { pass, outside, turn, cards } = await newScene();
  outside.mail = 'drop';
  await turn('Mail Tom the ferry plan', send('tom@example.com'), say('It may not have gone.'));

  await pass(11 * MINUTE);

  expect([outside.sent().length, await cards()]).toEqual([1, []]);
});

test('what a turn did before it was compacted still counts', async () => {
  const { alice, model, pass, turn, cards } = await newScene({ WAKEFUL_CONTEXT_TOKENS: '16000' });
  const small = lazy();
  model.small = (request) =>
    lastMessageOf(request).includes('<summary>') ? say('{"summary": "Mail."}') : small(request);
  await alice.write('long.txt', 'Some filler, and more of it.\n'.repeat(1400));
  const run = await turn(
    'Mail Tom the plan',
    send('tom@example.com'),
    use('read', { path: 'long.txt' }),
    say('Sent.'),
  );

  await pass(11 * MINUTE);

  expect(await alice.events(run)).toContainEqual(expect.objectContaining({ type: 'compacted' }));
  expect(lastMessageOf(model.smallRequests.at(-1))).toContain('Record: connector_call: done; read: done');
  expect(await cards()).toEqual([]);
});
