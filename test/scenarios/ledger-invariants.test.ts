import fc from 'fast-check';
import { expect, inject, test } from 'vitest';
import { MINUTE } from '../../lib/platform/clock.ts';
import { A } from '../support/client.ts';
import { Fuse } from '../support/faults.ts';
import { askedIn, byKind, plan, say, use } from '../support/scripts.ts';
import { smallModel } from '../support/small-model.ts';
import { newWorld } from '../support/world.ts';

const ENDED = ['succeeded', 'failed', 'cancelled'];

/** Written out apart from the product's own table. */
const ILLEGAL = [/^(succeeded|failed|cancelled) /, /^blocked running$/, /^reviewing (running|blocked)$/];

const which = fc.nat(5);
const wait = fc.oneof(
  which.map((index) => ({ task: index })),
  fc.constantFrom({ file: 'a.txt' }, { file: 'b.txt' }, { question: 'Well?' }),
);
const operation = fc.record({
  crashAfter: fc.option(fc.integer({ min: 1, max: 14 }), { freq: 2 }),
  move: fc.oneof(
    {
      weight: 4,
      arbitrary: fc.record({
        create: fc.constantFrom('plain', 'parent', 'silent'),
        assigned: fc.boolean(),
        review: fc.constantFrom('', 'pass', 'miss'),
        waits: fc.array(wait, { maxLength: 2 }),
      }),
    },
    { weight: 2, arbitrary: fc.record({ on: which, status: fc.constantFrom('ready', 'running', ...ENDED) }) },
    { weight: 2, arbitrary: fc.record({ on: which, waits: fc.array(wait, { maxLength: 2 }) }) },
    { weight: 2, arbitrary: fc.constantFrom({ file: 'a.txt' }, { answer: true }) },
  ),
});

async function answerLatest(user) {
  const replyTo = (await user.request('GET', '/v1/inbox')).body.items?.find(
    ({ kind }) => kind === 'question',
  )?.id;
  return user.request('POST', `${A}/messages`, { json: { text: 'Blue', replyTo } });
}

function send(user, ids, { create, assigned, review, waits, on, status, file, answer }) {
  const pick = (index) => ids[index % ids.length] ?? 'none';
  const blockedBy = waits?.map((one) => ('task' in one ? { task: pick(one.task) } : one));
  if (file) return user.request('PUT', `${A}/files/${file}`, { body: 'here' });
  if (answer) return answerLatest(user);
  if (!create) return user.request('PATCH', `${A}/tasks/${pick(on)}`, { json: { status, blockedBy } });
  const json = {
    title: create,
    blockedBy,
    assignee: assigned ? 'main' : null,
    criteria: review ? [review] : [],
    maxRounds: 2,
  };
  return user.request('POST', `${A}/tasks`, { json });
}

async function assertInvariants(user, acknowledged) {
  const listed = await user.tasks();
  const cards = await Promise.all(listed.map(({ id }) => user.task(id)));
  const byId = new Map(cards.map((card) => [card.id, card]));
  const inbox = (await user.get('/v1/inbox')).items;
  expect(byId.size).toBe(cards.length);
  expect([...byId.keys()]).toEqual(expect.arrayContaining(acknowledged));

  for (const card of cards) {
    const statuses = card.history.flatMap(({ set }) => set.status ?? []);
    for (const [index, to] of statuses.slice(1).entries())
      expect(ILLEGAL.filter((rule) => rule.test(`${statuses[index]} ${to}`))).toEqual([]);
    expect(card).toMatchObject(Object.assign({}, ...card.history.map(({ set }) => set)));
    expect(card.status === 'blocked').toBe(card.blockedBy.length > 0);
    if (card.assignee) expect([...ENDED, 'blocked']).toContain(card.status);
    if (card.parent && ENDED.includes(byId.get(card.parent).status)) expect(ENDED).toContain(card.status);

    for (const { kind, id, path, state } of card.blockedBy) {
      if (kind === 'task')
        expect(state).toBe(ENDED.includes(byId.get(id).status) ? byId.get(id).status : 'waiting');
      if (kind === 'file') expect(await user.read(path)).toBeUndefined();
    }
    const upstream = new Set(card.blockedBy.flatMap(({ id }) => id ?? []));
    for (const id of upstream) for (const next of byId.get(id).blockedBy) if (next.id) upstream.add(next.id);
    expect(upstream).not.toContain(card.id);

    const endedBy = card.history.findLast(({ set }) => set.status).by;
    const inBackground = ENDED.includes(card.status) && endedBy !== 'user' && !card.parent;
    const reports = inbox.filter(({ kind, taskId }) => kind === 'result' && taskId === card.id);
    expect(reports).toHaveLength(Number(inBackground && (card.status === 'failed' || card.result !== null)));
    expect(card.verdicts.length).toBeLessThanOrEqual(card.maxRounds);
    if (card.status === 'succeeded' && card.criteria.length > 0 && endedBy !== 'user')
      expect(card.verdicts.at(-1).passed).toBe(true);
  }
  return cards;
}

test("random operations and crashes keep the ledger's invariants", async () => {
  const fuse = new Fuse();
  const world = await newWorld({ around: fuse.around });
  world.model.small = smallModel({
    checks: (input) => [{ criterion: 1, met: input.includes('1. pass'), reason: 'So.' }],
  });
  world.model.otherwise = byKind({
    task(request) {
      const asked = askedIn(request);
      if (asked.startsWith('parent') && request.messages.length < 3)
        return plan(use('sessions_spawn', { task: 'child' }))(request);
      return say(asked.startsWith('silent') ? 'NO_REPLY' : 'A result.');
    },
  });
  const seen = new Set();
  let users = 0;

  const property = fc.asyncProperty(
    fc.array(operation, { minLength: 10, maxLength: 14 }),
    async (operations) => {
      const user = await world.user(`user${users++}`);
      await user.get(A);
      const ids = [];
      for (const { move, crashAfter } of operations) {
        fuse.blowAfter(crashAfter ?? Number.POSITIVE_INFINITY);
        const { status, body } = await send(user, ids, move);
        expect(status).not.toBe(500);
        if (status === 201) ids.push(body.id);
        await Promise.race([fuse.blowing, world.idle()]);
        if (fuse.blown) seen.add('crash');
        if (fuse.blown) await world.kill(fuse);
        fuse.mend();
      }
      for (let round = 0; round < 3; round++) await world.pass(2 * MINUTE);
      for (const { status, parent, error } of await assertInvariants(user, ids))
        for (const mark of [status, parent && 'child', error?.code]) seen.add(mark);
      await user.request('DELETE', A);
    },
  );
  const onAws = Boolean(inject('moto'));
  await fc.assert(property, {
    seed: Number(process.env.SEED ?? 4),
    numRuns: onAws ? 2 : 10,
    endOnFailure: true,
  });

  expect([...seen]).toEqual(
    expect.arrayContaining(
      onAws ? ['crash', 'succeeded'] : ['crash', 'child', 'blocked', 'out_of_rounds', ...ENDED],
    ),
  );
});
