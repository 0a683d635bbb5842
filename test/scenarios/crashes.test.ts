import { expect, test } from 'vitest';
import { z } from 'zod';
import { DAY, MINUTE } from '../../lib/platform/clock.ts';
import { BOOKKEEPING } from '../../lib/platform/record-policies.ts';
import { put, recordType } from '../../lib/platform/record-type.ts';
import { A, shownText } from '../support/client.ts';
import { deliveringTwice, Fuse } from '../support/faults.ts';
import { echo, editOf, NEVER, plan, resultsOf, say, use } from '../support/scripts.ts';
import { newWorld } from '../support/world.ts';

const Tally = recordType('tally', z.number(), BOOKKEEPING);

const tool = (name, run) => ({
  name,
  description: name,
  input: z.object({}),
  effect: 'write',
  output: 'trusted',
  run,
});

/** One tool that writes to the table, and one whose effect is outside and cannot be looked up. */
function effects(sent) {
  const tally = tool('tally', async (_, { user }) => {
    const count = (await user.records.get(Tally, 'tally'))?.value ?? 0;
    return { content: 'Counted.', writes: [put(Tally, 'tally', count + 1)] };
  });
  const send = tool('send', async () => ({
    perform: async () => ({ content: `Sent ${sent.push('mail')}.` }),
  }));
  return { name: 'effects', tools: [tally, send] };
}

const SEND = { name: 'send', input: {}, id: 'toolu_send' };

/** Notes whether the table has taken the intent to send, and whether it has taken the result. */
function watchingSend() {
  const stored = { intent: false, result: false };
  const around = async (name, call, args) => {
    const answer = await call();
    const written = name === 'transact' && answer.ok ? JSON.stringify(args).replaceAll('\\', '') : '';
    stored.intent ||= written.includes(`"kind":"intent","callId":"${SEND.id}"`);
    stored.result ||= written.includes(`"kind":"result","callId":"${SEND.id}"`);
    return answer;
  };
  return { stored, around };
}

const LONG_NOTE = 'A note too long for a row.\n'.repeat(2000);

const BUSY_TURN = plan(
  {
    text: 'Working.',
    tools: [{ name: 'read', input: { path: 'log.md' } }, editOf('log.md', 'END', 'once\nEND')],
  },
  {
    tools: [
      { name: 'write', input: { path: 'notes/new.md', content: LONG_NOTE } },
      { name: 'tally', input: {} },
    ],
  },
  {
    tools: [{ name: 'delete', input: { path: 'old.md' } }, SEND],
  },
  // Allowed only if the model is known to have seen the result of its own edit.
  use('write', { path: 'log.md', content: 'rewritten' }),
  say('All done.'),
);

test('a turn of several tools survives a crash after each storage write: one effect each, one reply', async () => {
  const fuse = new Fuse();
  const sent = [];
  const { stored, around } = watchingSend();
  const world = await newWorld({
    around: (name, call, args) => fuse.around(name, () => around(name, call, args)),
    features: [effects(sent)],
  });
  world.model.otherwise = BUSY_TURN;

  for (let write = 1; ; write++) {
    const user = await world.user(`user${write}`);
    await user.write('log.md', 'END');
    await user.write('old.md', 'old');
    sent.length = 0;
    Object.assign(stored, { intent: false, result: false });
    const message = [`${A}/messages`, { json: { text: 'Go' }, headers: { 'idempotency-key': 'one' } }];

    fuse.blowAfter(write);
    const first = await user.request('POST', ...message);
    await Promise.race([fuse.blowing, world.idle()]);
    const crashed = fuse.blown;
    let expected;
    await world.restart({
      beforeStart() {
        fuse.mend();
        // Only a crash between the intent to send and its result leaves the outcome unknown.
        const unknown = stored.intent && !stored.result;
        expected = { unknown, sends: unknown ? sent.length : 1 };
      },
    });
    // A client that got no answer sends the message again.
    const accepted = first.status === 202 ? first : await user.request('POST', ...message);
    await world.pass(MINUTE);

    const run = await user.get(`/v1/runs/${accepted.body.id}`);
    const place = `after write ${write}`;
    const unknown = run.notices.some(({ code }) => code === 'outcome_unknown');
    expect(run, place).toMatchObject({ status: 'succeeded', reply: 'Working.\n\nAll done.' });
    expect(await user.history(), place).toEqual(['user: Go', `assistant: ${run.reply}`]);
    expect(shownText(await user.events(run)), place).toBe(run.reply);
    const log = await user.versions('log.md');
    expect(
      log.map(({ size }) => size),
      place,
    ).toEqual(['rewritten', 'once\nEND', 'END'].map((text) => text.length));
    expect(await user.versions('notes/new.md'), place).toMatchObject([{ size: LONG_NOTE.length }]);
    expect(await user.versions('old.md'), place).toMatchObject([
      { deleted: true, author: `run:${run.id}` },
      {},
    ]);
    expect((await world.scope(`user${write}`).records.get(Tally, 'tally')).value, place).toBe(1);
    expect({ unknown, sends: sent.length }, place).toEqual(expected);
    const errors = resultsOf(world.model.requests.at(-1)).filter((result) => result.is_error);
    expect(
      errors.map(({ content }) => content),
      place,
    ).toEqual(unknown ? [expect.stringContaining('Outcome unknown')] : []);

    await user.request('DELETE', A);
    if (crashed) continue;
    expect(write).toBeGreaterThan(25);
    break;
  }
});

// Other workers write during a turn, so a count of writes may step over these places. Here the crash is aimed.
test.each([
  ['the intent to send is stored', ({ stored }) => stored.intent, 0, ['outcome_unknown']],
  ['the mail is sent', ({ sent }) => sent.length > 0, 1, ['outcome_unknown']],
  ['the result is stored', ({ stored }) => stored.result, 1, []],
])('a crash as soon as %s has one outcome', async (_, isReached, sends, notices) => {
  const fuse = new Fuse();
  const sent = [];
  const { stored, around } = watchingSend();
  let crashed = false;
  const crashIfReached = () => {
    if (crashed || !isReached({ stored, sent })) return;
    crashed = true;
    fuse.blown = true;
  };
  const world = await newWorld({
    around(name, call, args) {
      crashIfReached();
      return fuse.around(name, () => around(name, call, args).finally(crashIfReached));
    },
    features: [effects(sent)],
  });
  world.model.otherwise = plan({ tools: [SEND] }, say('Done.'));
  const { id } = await world.alice.send('Go');
  await expect.poll(() => crashed).toBe(true);

  await world.restart({ beforeStart: () => fuse.mend() });
  await world.pass(MINUTE);

  const run = await world.alice.get(`/v1/runs/${id}`);
  expect(run).toMatchObject({ status: 'succeeded', reply: 'Done.' });
  expect(run.notices.map(({ code }) => code)).toEqual(notices);
  expect(sent).toHaveLength(sends);
});

test('a message whose ring is lost is answered by the sweep', async () => {
  let losing = true;
  const around = (name, call) => (name === 'ring' && losing ? Promise.reject(new Error('Lost')) : call());
  const world = await newWorld({ around });

  const run = await world.alice.send('Hello');
  await world.pass(MINUTE - 1);
  expect(world.model.requests).toHaveLength(0);
  losing = false;
  await world.pass(1);

  expect(await world.alice.ended(run)).toMatchObject({ status: 'succeeded' });
});

test('messages sent at once, with every ring delivered twice, are each answered once and in order', async () => {
  const { alice, model, idle } = await newWorld({ around: deliveringTwice });
  model.otherwise = echo;
  await alice.get(A);

  await Promise.all([1, 2, 3, 4, 5, 6].map((number) => alice.send(`m${number}`)));
  await idle();

  const history = await alice.history();
  const asked = history.filter((line) => line.startsWith('user')).map((line) => line.slice(6));
  expect(asked.toSorted()).toEqual(['m1', 'm2', 'm3', 'm4', 'm5', 'm6']);
  expect(history).toEqual(asked.flatMap((text) => [`user: ${text}`, `assistant: Re: ${text}`]));
  expect(model.requests).toHaveLength(6);
});

test('text that was streamed before a crash is withdrawn when the step is taken again', async () => {
  const fuse = new Fuse();
  const world = await newWorld({ around: fuse.around });
  world.model.will(say('Half a thou', { hold: NEVER }), say('A whole thought.'));
  const run = await world.alice.send('Hello');
  await expect.poll(async () => shownText(await world.alice.events(run))).toBe('Half a thou');

  fuse.blown = true;
  await world.restart({ beforeStart: () => fuse.mend() });
  await world.pass(MINUTE);

  expect(shownText(await world.alice.events(run))).toBe('A whole thought.');
});

test('a run that kills its worker every time is failed, and the session goes on', async () => {
  const fuse = new Fuse();
  const fatal = tool('fatal', async () => {
    fuse.blown = true;
    return { content: 'Never saved' };
  });
  const world = await newWorld({ around: fuse.around, features: [{ name: 'fatal', tools: [fatal] }] });
  world.model.will(use('fatal', {}));
  const run = await world.alice.send('Go');

  const ended = () => world.logs.some(({ event }) => event === 'run.ended');
  for (let restarts = 0; !ended(); restarts++) {
    expect(restarts).toBeLessThan(20);
    await expect.poll(() => fuse.blown || ended()).toBe(true);
    await world.restart({
      beforeStart() {
        fuse.mend();
        world.clock.moveTo(world.clock.now() + MINUTE);
      },
    });
  }

  expect(await world.alice.ended(run)).toMatchObject({ status: 'failed', error: { code: 'crashed' } });
  await world.pass(MINUTE);
  expect(await world.alice.ask('Still there?')).toMatchObject({ status: 'succeeded' });
});

test('a run that was interrupted days ago is failed instead of acting late', async () => {
  const world = await newWorld({ inProcess: true });
  world.model.will(say('…', { hold: NEVER }));
  const run = await world.alice.send('Go');
  await expect.poll(() => world.model.requests).toHaveLength(1);

  await world.restart({ beforeStart: () => world.clock.moveTo(world.clock.now() + 2 * DAY) });
  await world.pass(MINUTE);

  expect(await world.alice.ended(run)).toMatchObject({ status: 'failed', error: { code: 'run_expired' } });
  expect(world.model.requests).toHaveLength(1);
});

test('a crash after any write sends each attached file once, from one copy', async () => {
  const fuse = new Fuse();
  const world = await newWorld({ around: fuse.around });
  const { alice, model } = world;
  await alice.write('a.csv', 'A');
  model.otherwise = plan(use('attach', { path: 'a.csv' }), say('Here.'));
  await world.idle();
  fuse.blowAfter(Number.POSITIVE_INFINITY);
  await alice.ask('Go', { session: 'whole' });
  const { writes } = fuse;

  // The first two writes accept the message and ring for it.
  for (let limit = 3; limit < writes; limit++) {
    await world.idle();
    fuse.blowAfter(limit);
    const accepted = await alice.send('Go', { session: `s${limit}` });
    await fuse.blowing;
    await world.kill(fuse, MINUTE);
    await world.pass(MINUTE);

    expect(await alice.ended(accepted)).toMatchObject({ notices: [], attachments: [{ name: 'a.csv' }] });
    const { items } = await alice.get(`${A}/files`);
    expect(items.filter(({ path }) => path.startsWith('attachments/'))).toHaveLength(limit - 1);
  }
  expect(writes).toBeGreaterThan(8);
});

test('a plain turn survives a crash after each storage write: one reply, booked once, and once in the handoff', async () => {
  const fuse = new Fuse();
  const world = await newWorld({ around: fuse.around });
  world.model.otherwise = echo;
  const message = [`${A}/messages`, { json: { text: 'Order ferns' }, headers: { 'idempotency-key': 'one' } }];

  for (let write = 1, crashed = true; crashed; write++) {
    const user = await world.user(`user${write}`);
    await user.get(A);
    fuse.blowAfter(write);
    await user.request('POST', ...message);
    await Promise.race([fuse.blowing, world.idle()]);
    await user.request('GET', `${A}/files/handoff.md`);
    crashed = fuse.blown;
    await world.restart({ beforeStart: () => fuse.mend() });
    await user.request('POST', ...message);
    await world.pass(MINUTE);

    const place = `after write ${write}`;
    expect(await user.history(), place).toEqual(['user: Order ferns', 'assistant: Re: Order ferns']);
    expect((await user.get('/v1/usage')).items, place).toMatchObject([{ kind: 'chat', modelCalls: 1 }]);
    expect((await user.read('handoff.md')).match(/Order ferns/g), place).toHaveLength(1);
  }
});
