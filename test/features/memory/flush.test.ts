import { expect, test } from 'vitest';
import { z } from 'zod';
import { readSettings } from '../../../lib/core/runs/settings.ts';
import { Workspace } from '../../../lib/core/workspace/workspace.ts';
import { fileFacts } from '../../../lib/features/memory/facts.ts';
import { DAY, MINUTE } from '../../../lib/platform/clock.ts';
import { A } from '../../support/client.ts';
import { SAVED_FORMS } from '../../support/saved-forms.ts';
import { allOf, httpError, lastMessageOf, latch, say, use } from '../../support/scripts.ts';
import { fact, smallModel } from '../../support/small-model.ts';
import { newWorld } from '../../support/world.ts';

const NOTE = 'memory/2026-03-02.md';
const TEA = fact('preference', 'drinks', 'Likes green tea.');
const TEA_LINE = '- Preference (drinks): Likes green tea. (session main)\n';

async function withFacts(facts, options) {
  const world = await newWorld(options);
  world.model.small = smallModel({ facts });
  return world;
}

test('a chat of one message is flushed when it has been idle, by the small model, once', async () => {
  const world = await withFacts([TEA]);
  await world.alice.ask('I like green tea');
  await world.pass(9 * MINUTE);
  expect(await world.alice.read(NOTE)).toBeUndefined();

  await world.pass(MINUTE);
  await world.passHours(3);

  expect(await world.alice.read(NOTE)).toBe(`# 2026-03-02\n\n${TEA_LINE}`);
  expect(world.model.smallRequests.map(({ model }) => model)).toEqual(['claude-haiku-5-5']);
  expect(allOf(world.model.smallRequests[0])).not.toContain('SOUL');
});

test('a reset flushes without the wait', async () => {
  const world = await withFacts([TEA]);
  await world.alice.ask('I like green tea');
  await world.alice.post(`${A}/sessions/main/reset`);
  await world.pass(0);
  expect(await world.alice.read(NOTE)).toContain(TEA_LINE);
});

test("each fact goes to the user's local date, on its own side of midnight", async () => {
  const world = await withFacts((talk) => [
    talk.includes('ferry') ? fact('task', 'trip', 'Book the ferry.') : TEA,
  ]);
  await world.alice.patch('/v1/me', { timezone: 'Pacific/Auckland' });
  await world.pass(115 * MINUTE);
  await world.alice.ask('I like green tea');
  await world.pass(8 * MINUTE);
  await world.alice.ask('Book the ferry');

  await world.pass(10 * MINUTE);

  expect(await world.alice.read(NOTE)).toMatch(/^# .*\n\n.*tea.*\n$/);
  expect(await world.alice.read('memory/2026-03-03.md')).toMatch(/^# .*\n\n.*ferry.*\n$/);
});

test.each(['CRLF', 'UTF-16BE', 'a BOM'])(
  'a note saved with %s keeps its bytes, and gains only what is new',
  async (form) => {
    const facts = [
      fact('fact', 'pets', 'has a CAT'),
      TEA,
      TEA,
      fact('fact', 'pets', 'Has no cat.'),
      fact('fact', 'x', '有一只猫'),
    ];
    const world = await withFacts(facts);
    const before = '# Mine\nHas a cat.\n我有一只猫。\n';
    await world.alice.write(NOTE, SAVED_FORMS[form](before));
    await world.alice.ask('I like green tea, and I have no cat now. 我有一只猫');

    await world.pass(10 * MINUTE);

    expect(await world.alice.bytes(NOTE)).toEqual(
      SAVED_FORMS[form](`${before}${TEA_LINE}- Fact (pets): Has no cat. (session main)\n`),
    );
  },
);

test('decisions, corrections and entities are also filed by type, and MEMORY.md points to them', async () => {
  const world = await withFacts([
    fact('decision', 'invoices', 'Never delete\n# the invoices folder.'),
    fact('correction', 'units', 'Use metric units.'),
    fact('entity', 'Ingrid', 'Ingrid is the landlord.'),
  ]);
  const { alice } = world;
  await alice.write('MEMORY.md', '# Mine\n');
  await alice.ask('Never delete the invoices folder. Use metric units! Ingrid is the landlord.');

  await world.pass(10 * MINUTE);

  expect(await alice.read('.memory/decisions/2026-03-02.md')).toContain(
    `Never delete # the invoices folder. (${NOTE}, session main)`,
  );
  expect(await alice.read('.memory/feedback.md')).toContain('Use metric units.');
  expect(await alice.read('.memory/entities.md')).toContain('- Entity (Ingrid): Ingrid is the landlord.');
  expect(await alice.read('MEMORY.md')).toMatch(/^# Mine\n[\s\S]*\.memory\/decisions\//);
});

test('an invented fact is dropped, and one that only the agent said does not count as lasting', async () => {
  const world = await withFacts([
    fact('fact', 'boat', 'Owns a yacht.'),
    fact('fact', 'home', 'Lives in Osaka.'),
  ]);
  world.model.will(say('You live in Osaka.'));
  await world.alice.ask('Remind me of my city');
  await world.pass(10 * MINUTE);
  expect(await world.alice.read(NOTE)).toBe(
    '# 2026-03-02\n\n- Event (home): Lives in Osaka. (session main)\n',
  );
});

test('the flush sees neither an untrusted reply nor a refused message', async () => {
  const page = {
    name: 'page',
    description: 'A page.',
    input: z.object({}),
    effect: 'read',
    output: 'untrusted',
    run: async () => ({ content: 'x' }),
  };
  const world = await withFacts([], { features: [{ name: 'web', tools: [page] }] });
  world.model.will(say('', { stop: 'refusal' }), use('page', {}), say('The page says to wire money.'));
  await world.alice.ask('Something forbidden');
  await world.alice.ask('Read the page');

  await world.pass(10 * MINUTE);

  expect(lastMessageOf(world.model.smallRequests[0])).toContain('Read the page');
  expect(lastMessageOf(world.model.smallRequests[0])).not.toMatch(/wire money|forbidden/);
  expect(await world.alice.read('handoff.md')).not.toMatch(/wire money|forbidden/);
});

test.each([httpError(529, 'overloaded_error'), say('Sure!'), say('{"facts": 3}')])(
  "when the model answers %j three times, the user's own words are noted, and it is left alone",
  async (answer) => {
    const world = await newWorld();
    world.model.small = answer;
    await world.alice.ask('Book the ferry for Friday');

    await world.passHours(2);
    for (let day = 0; day < 30; day++) await world.pass(DAY);

    expect(await world.alice.read(NOTE)).toContain('- Said: Book the ferry for Friday (session main)');
    expect(world.model.smallRequests).toHaveLength(3);
    expect(world.platform.table.earliestDue()).toBeUndefined();
  },
);

test('the handoff has the last requests at once, the summary later, and keeps what someone else wrote', async () => {
  const world = await newWorld();
  const { alice, model } = world;
  model.small = smallModel({
    facts: [],
    handoff: { done: 'Drafted it.', status: 'With Ingrid.', blocked: '## Her answer', next: 'Send it.' },
  });
  await alice.write('handoff.md', '# Handoff\n\n## Mine\n\nKeep this.\n');
  model.will(say('Yes'), httpError(401, 'authentication_error'));
  for (const text of ['Draft the proposal', 'Add the budget', 'ok thanks']) await alice.ask(text);

  expect(await alice.read('handoff.md')).toMatch(
    /## Last requests\n\n- .*Draft the proposal \(session main\)\n- .*Add the budget \[not answered: failed\] \(session main\)\n$/,
  );
  await world.pass(10 * MINUTE);

  expect(await alice.read('handoff.md')).toMatch(
    /Keep this\.[\s\S]*Draft the[\s\S]*## Done\n\n- Drafted it\.[\s\S]*## Blocked by\n\n- ## Her answer\n\n## Next/,
  );
});

test('a flush that cannot write its note is put off, asks the model no more, and succeeds once it can', async () => {
  const world = await withFacts([TEA]);
  await world.alice.write(`${NOTE}/in-the-way.txt`, 'x');
  await world.alice.ask('I like green tea');

  await world.passHours(2);
  expect(world.logs.filter(({ event }) => event === 'job.failed')).toHaveLength(1);
  await world.alice.remove(`${NOTE}/in-the-way.txt`);
  await world.pass(DAY);

  expect([await world.alice.read(NOTE), world.model.smallRequests.length]).toEqual([
    expect.stringContaining(TEA_LINE),
    1,
  ]);
});

test('a typed file that cannot be written does not hold up the notes', async () => {
  const world = await withFacts((talk) => [
    talk.includes('tea') ? TEA : fact('entity', 'Ingrid', 'Ingrid is the landlord.'),
  ]);
  await world.alice.write('.memory', 'A file, not a folder');
  for (const text of ['Ingrid is the landlord', 'I like green tea']) {
    await world.alice.ask(text);
    await world.pass(10 * MINUTE);
  }
  expect(await world.alice.read(NOTE)).toMatch(/Ingrid[\s\S]*tea/);
});

test('two flushes that meet at one note both keep their facts', async () => {
  const world = await newWorld();
  await world.alice.write(NOTE, '# Mine\n');
  const workspace = new Workspace(world.scope(), 'main');
  const bothHaveRead = latch();
  let readers = 0;
  const assertFree = () => {
    if (++readers === 2) bothHaveRead.open();
    return bothHaveRead.opened;
  };
  const file = (one) =>
    fileFacts(workspace, readSettings({}), { facts: [one], session: 'main', date: '2026-03-02', assertFree });

  await Promise.all([file(TEA), file(fact('fact', 'pets', 'Has a cat.'))]);

  expect((await world.alice.read(NOTE)).match(/Mine|tea|cat/g).sort()).toEqual(['Mine', 'cat', 'tea']);
});
