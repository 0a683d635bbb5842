import { expect, test } from 'vitest';
import { DAY, MINUTE } from '../../lib/platform/clock.ts';
import { A } from '../support/client.ts';
import { Fuse } from '../support/faults.ts';
import { allOf, systemOf } from '../support/scripts.ts';
import { fact, smallModel } from '../support/small-model.ts';
import { newWorld } from '../support/world.ts';

const MONDAY_TASK = [
  'I need you to prepare the Halvorsen proposal.',
  'The budget is 48,000 euros.',
  'Send it to Ingrid by Friday noon.',
];

test.each([true, false])(
  "with a model that calls no tool and fails in the background, Monday's task is there on Wednesday and after 90 days (flush: %s)",
  async (flush) => {
    const world = await newWorld();
    const { alice, model } = world;
    const asked = async (text, session) => {
      await alice.ask(text, { session });
      return allOf(model.requests.at(-1));
    };
    await alice.patch(A, { memory: { flush } });
    for (const text of MONDAY_TASK) await alice.ask(text);
    await world.passHours(1);
    await world.pass(2 * DAY);
    await world.restart();

    const onWednesday = [
      await asked('Where are we with the Halvorsen proposal?', 'by-name'),
      await asked('any progress?', 'vague'),
    ];
    for (const request of onWednesday) for (const text of MONDAY_TASK) expect(request).toContain(text);

    // Enough else happens to push the task out of the handoff and the recent notes.
    for (let errand = 0; errand < 21; errand++)
      await alice.ask(`Add item${errand} to the shopping list`, { session: 'errands' });
    await world.passHours(1);
    await world.pass(90 * DAY);
    expect(await alice.read('handoff.md')).not.toContain('Halvorsen');
    const later = await asked('What became of the Halvorsen proposal?', 'much-later');
    for (const text of MONDAY_TASK) expect(later).toContain(text);
    expect(model.smallRequests.length > 0).toBe(flush);
  },
);

test('a short chat becomes a note, then a durable fact overnight, which a newer one supersedes', async () => {
  const world = await newWorld();
  const { alice, model } = world;
  model.small = smallModel({
    facts: (talk) => [fact('fact', 'home', `Lives in ${talk.includes('Osaka') ? 'Osaka' : 'Taipei'}.`)],
  });

  await alice.ask('I live in Taipei');
  await world.passHours(19);
  expect(await alice.read('MEMORY.md')).toContain(
    '- Fact (home): Lives in Taipei. (memory/2026-03-02.md, session main)',
  );
  await alice.ask('I moved, and now live in Osaka');
  await world.passHours(24);

  await alice.ask('Hello', { session: 'new' });
  expect(systemOf(model.requests.at(-1))).toContain('Lives in Osaka.');
  expect(systemOf(model.requests.at(-1))).not.toContain('Taipei');
  expect(await alice.read('DREAMS.md')).toMatch(/Superseded .*Osaka.*\n {2}- In place of: .*Taipei/);
  expect((await alice.search('Taipei', { within: 'notes' })).items.map(({ path }) => path)).toContain(
    'memory/2026-03-02.md',
  );
});

test('a flush and a dream survive a crash after each storage write, and say each thing once', async () => {
  const fuse = new Fuse();
  const world = await newWorld({ around: fuse.around });
  let calls = 0;
  // A model words the same fact differently each time that it is asked.
  world.model.small = smallModel({
    facts: () => [fact('decision', 'venue', `Chose the harbour venue (take${++calls}).`)],
  });

  for (let write = 1, crashed = true; crashed; write++) {
    const user = await world.user(`user${write}`);
    await user.patch(A, { memory: { index: false, dreaming: false, handoff: false } });
    await user.ask('We chose the harbour venue');
    await world.pass(MINUTE);
    const night = async () => {
      await world.pass(10 * MINUTE);
      await user.request('POST', `${A}/memory/dreams`);
      await world.idle();
    };

    fuse.blowAfter(write);
    const living = night().catch(() => undefined);
    await Promise.race([fuse.blowing, living]);
    crashed = fuse.blown;
    await world.restart({ beforeStart: () => living.then(() => fuse.mend()) });
    await night();

    for (const path of [
      'MEMORY.md',
      'DREAMS.md',
      `memory/${new Date(world.clock.now() - 20 * MINUTE).toISOString().slice(0, 10)}.md`,
    ]) {
      expect((await user.read(path))?.match(/harbour/g), `${path} after write ${write}`).toHaveLength(1);
    }
    await user.request('DELETE', A);
    if (!crashed) expect(write).toBeGreaterThan(15);
  }
});
