import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, test } from 'vitest';
import { DAY, MINUTE } from '../../lib/platform/clock.ts';
import { A } from '../support/client.ts';
import { startEmbeddings } from '../support/embedders.ts';
import { Fuse } from '../support/faults.ts';
import { allOf, byKind, editOf, latch, messagesOf, NEVER, say, use } from '../support/scripts.ts';
import { fact, smallModel } from '../support/small-model.ts';
import { newWorld } from '../support/world.ts';

const SECRET = 'My locker code is zanzibar.';
const forget = (user, target) => user.post(`${A}/memory/forget`, target);

/** The names of all stored things that hold a word, in any version: rows, blobs and index files. */
async function holdersOf(word, world) {
  if (inject('moto'))
    return (await import('../support/aws-resources.ts')).holdersOnAws(world.variables, word);
  const files = readdirSync(world.home, { recursive: true }).map((name) => join(world.home, name));
  return files.filter(
    (file) => existsSync(file) && statSync(file).isFile() && readFileSync(file).includes(word),
  );
}

/** A secret that has spread: to a reply, a file, the notes, the handoff, a dream, the index and another session. */
async function spread(options = {}) {
  const embeddings = await startEmbeddings();
  const world = await newWorld({ ...options, env: embeddings.env });
  const { alice, model } = world;
  model.small = smallModel({
    facts: (talk) =>
      talk.includes(`User: ${SECRET}`)
        ? [fact('decision', 'locker', 'The gym locker code is zanzibar.')]
        : [],
    handoff: { done: 'Noted zanzibar', status: '', blocked: '', next: '' },
  });
  await alice.ask('My cat is called Miso', { session: 'other' });
  model.will(
    { tools: [editOf('USER.md', '## Preferences', '- Locker code: zanzibar\n\n## Preferences')] },
    say(`Saved. ${SECRET}`),
  );
  await alice.ask(`${SECRET} Keep it safe. ${'Padding, to spill to a blob. '.repeat(1500)}`, {
    session: 'secret',
  });
  await world.passHours(19);
  model.will(say(SECRET));
  await alice.ask('What is my locker code?', { session: 'other' });
  await world.indexed();
  expect(await alice.read('MEMORY.md')).toContain('zanzibar');
  expect((await holdersOf('zanzibar', world)).length).toBeGreaterThan(5);
  model.small = smallModel({ facts: [] });
  return world;
}

async function expectForgotten(world) {
  const { alice, model } = world;
  await world.idle();
  expect(await holdersOf('zanzibar', world)).toEqual([]);
  await world.passHours(1);
  await world.pass(DAY);
  expect(await alice.ask('And my locker code?', { session: 'other' })).toMatchObject({ status: 'succeeded' });
  expect(allOf(model.requests.at(-1))).not.toContain('zanzibar');
  expect(messagesOf(model.requests.at(-1))).toContain('My cat is called Miso');
  expect((await alice.search('Miso')).items).not.toEqual([]);
  expect(await alice.read('USER.md')).toContain('## Preferences');
  await alice.post(`${A}/memory/dreams/1/undo`);
  await world.indexed();
  expect(await holdersOf('zanzibar', world)).toEqual([]);
}

test.each([{ text: 'Zanzibar' }, { session: 'secret' }])(
  'forgetting %j leaves it in no stored byte, and keeps the rest',
  async (target) => {
    const world = await spread();
    expect(await forget(world.alice, target)).toMatchObject({ status: 'done', removed: { skipped: [] } });
    await expectForgotten(world);

    const sessions = (await world.alice.get(`${A}/sessions`)).items.map(({ id }) => id);
    expect(sessions).toEqual(target.session ? ['other'] : ['other', 'secret']);
    if (target.text)
      expect((await world.alice.history('secret'))[0]).toMatch(/^user: \[forgotten\] Keep it safe\./);
  },
);

test('forgetting a note takes its old versions, what was read from it and what was dreamt from it', async () => {
  const world = await newWorld();
  const { alice, model } = world;
  await alice.write('memory/2026-03-02.md', '- The old locker code was zanzibar.\n');
  await alice.write('memory/2026-03-02.md', '- Fact (locker): The locker code is zanzibar.\n');
  await alice.write('memory/2026-03-01.md', '- Fact (pet): The cat is called Miso.\n');
  model.will(
    use('read', { path: 'memory/2026-03-02.md' }),
    say('Here it is. The old locker code was zanzibar.'),
  );
  await alice.ask('Read my note');
  await world.passHours(19);
  expect(await alice.read('MEMORY.md')).toMatch(/Miso[\s\S]*zanzibar/);

  await forget(alice, { path: 'memory/2026-03-02.md' });
  await world.idle();

  expect(await holdersOf('zanzibar', world)).toEqual([]);
  expect(await alice.read('MEMORY.md')).toContain('Miso');
  expect(await alice.history()).toEqual(['user: Read my note', 'assistant: Here it is. [forgotten]']);
  await alice.patch('/v1/me', { language: 'zh-Hant' });
  expect((await alice.history())[1]).toBe('assistant: Here it is. [已忘記]');
});

test('a flush that is under way does not bring it back, and messages wait meanwhile', async () => {
  const world = await newWorld();
  const { alice, model } = world;
  const drawing = latch();
  model.small = smallModel({ facts: () => drawing.opened.then(() => [fact('fact', 'locker', SECRET)]) });
  await alice.ask(SECRET);
  const flushing = world.pass(10 * MINUTE);
  await expect.poll(() => model.smallRequests).toHaveLength(1);

  const forgetting = forget(alice, { text: 'zanzibar' });
  await expect
    .poll(async () => (await alice.request('GET', `${A}/memory/search?q=locker`)).body.code)
    .toBe('forgetting');
  const waiting = await alice.send('Hello again');
  model.small = smallModel({ facts: [] });
  drawing.open();
  await Promise.all([flushing, forgetting]);
  await world.passHours(1);

  expect(await alice.ended(waiting)).toMatchObject({ status: 'succeeded' });
  expect(allOf(model.requests.at(-1))).not.toContain('zanzibar');
  expect(await holdersOf('zanzibar', world)).toEqual([]);
});

test('the flush before a compaction does not bring it back, though its model answers after the forget', async () => {
  const world = await newWorld({ env: { WAKEFUL_CONTEXT_TOKENS: '8000' } });
  const { alice, model } = world;
  const drawing = latch();
  model.small = smallModel({ facts: () => drawing.opened.then(() => [fact('fact', 'locker', SECRET)]) });
  await alice.ask(`${SECRET} ${'Some more detail. '.repeat(900)}`);
  await alice.send('Hello again');
  await expect.poll(() => model.smallRequests).toHaveLength(1);

  await forget(alice, { text: 'zanzibar' });
  model.small = smallModel({ facts: [] });
  drawing.open();
  await world.passHours(1);

  expect(await holdersOf('zanzibar', world)).toEqual([]);
});

test('a turn that holds it is stopped, visibly', async () => {
  const world = await newWorld();
  const { alice, model } = world;
  const thinking = latch();
  model.will(
    use('write', { path: 'late.md', content: SECRET }, { hold: thinking.opened }),
    say('…', { hold: NEVER }),
  );
  const run = await alice.send(SECRET);
  await expect.poll(() => model.requests).toHaveLength(1);

  await forget(alice, { text: 'zanzibar' });
  thinking.open();

  expect(await alice.ended(run)).toMatchObject({ status: 'failed', error: { code: 'interrupted' } });
  await world.idle();
  expect(await holdersOf('zanzibar', world)).toEqual([]);
});

test.each([2, 14, 40])('a forget that crashes after %i writes is completed', async (writes) => {
  const fuse = new Fuse();
  const world = await spread({ around: fuse.around });
  // With the handoff up to date, the second write is the tombstone.
  await world.alice.read('handoff.md');

  fuse.blowAfter(writes);
  const asking = world.alice.request('POST', `${A}/memory/forget?wait=0`, { json: { session: 'secret' } });
  await fuse.blowing;
  await asking;
  await world.restart({ beforeStart: () => fuse.mend() });
  await world.pass(7 * MINUTE);

  await expectForgotten(world);
});

test.each([[{ text: 'zanzibar' }], [{ session: 'secret' }]])(
  'forgetting %o reaches cards, their history, sub-agents, the inbox and approvals',
  async (target) => {
    const world = await newWorld();
    const { alice, model } = world;
    await alice.write('.memory/feedback.md', '- Never delete lockers.');
    await alice.addTask({ title: 'Water the ferns' });
    model.otherwise = byKind({
      task: say(`Found. ${SECRET} ${'Padding, to spill to a blob. '.repeat(600)}`),
    });
    model.will({
      tools: [
        {
          name: 'task',
          input: {
            action: 'create',
            title: 'Change the zanzibar lock',
            blockedBy: [{ question: 'Is zanzibar safe?' }],
          },
        },
        editOf('.memory/feedback.md', 'Never', 'For zanzibar,'),
        { name: 'sessions_spawn', input: { task: `Check zanzibar. ${'More padding here. '.repeat(1000)}` } },
      ],
    });
    await alice.ask(SECRET, { session: 'secret' });
    await world.idle();
    expect(await alice.inbox()).toHaveLength(3);

    await forget(alice, target);
    await world.pass(MINUTE);

    expect(await holdersOf('zanzibar', world)).toEqual([]);
    expect(await alice.tasks()).toHaveLength(3);
    expect(await alice.task('water-the-ferns')).toMatchObject({ status: 'ready' });
  },
);
