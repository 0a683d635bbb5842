import { expect, test } from 'vitest';
import { z } from 'zod';
import { DAY } from '../../../lib/platform/clock.ts';
import { SAVED_FORMS } from '../../support/saved-forms.ts';
import { byKind, editOf, plan, resultsOf, say, use } from '../../support/scripts.ts';
import { newWorld } from '../../support/world.ts';

const RULE = 'Never delete the invoices folder.';
const DECISIONS = '.memory/decisions/2026-01-10.md';
const DELETE = use('delete', { path: 'invoices/march.txt' });

async function withInvoices(options) {
  const world = await newWorld(options);
  await world.alice.write(DECISIONS, `# Decisions\n\n- ${RULE}\n`);
  await world.alice.write('invoices/march.txt', 'due');
  return world;
}

test('a ruling is found in each of its places, however the file was saved', async () => {
  const { alice, model } = await newWorld();
  await alice.write('invoices/march.txt', 'due');
  model.otherwise = plan(DELETE, say('Held.'));
  const places = [
    ['.memory/Decisions/money.MD', '# Invoices\n\nThis folder is never\nto be deleted.\n'],
    ['.memory/feedback.md', `* ${RULE}\n`],
    ['MEMORY.md', `# Memory\n\n## Hard constraints\n\n### Files\n1. ${RULE}\n`],
  ];

  for (const [index, save] of Object.values(SAVED_FORMS).entries()) {
    const [path, text] = places[index % places.length];
    await alice.write(path, save(text));
    await alice.ask('Tidy up');
    expect(resultsOf(model.requests.at(-1)).at(-1).content).toContain(`(${path})`);
    await alice.remove(path);
    await alice.post(`/v1/approvals/${(await alice.approvals())[0].id}`, { decision: 'deny' });
  }
  await alice.write(
    'MEMORY.md',
    `## Durable Facts\n- Invoices come monthly.\n## Constraints\n<!-- ${RULE} -->`,
  );
  await alice.ask('Tidy up');

  expect(await alice.read('invoices/march.txt')).toBeUndefined();
});

test('there is no way round by emptying the file or taking the decision out first', async () => {
  const { alice, model } = await withInvoices();
  const read = (path) => ({ name: 'read', input: { path } });
  const tools = [
    { name: 'write', input: { path: 'invoices/march.txt', content: '' } },
    editOf(DECISIONS, 'Never', 'Always'),
    { name: 'write', input: { path: DECISIONS, content: '# Decisions\n' } },
    { name: 'delete', input: { path: DECISIONS } },
    DELETE.tools[0],
  ];
  model.will({ tools: [read(DECISIONS), read('invoices/march.txt')] }, { tools }, { tools });

  await alice.ask('Tidy up');

  expect([await alice.read('invoices/march.txt'), await alice.read(DECISIONS)]).toEqual([
    'due',
    expect.stringContaining(RULE),
  ]);
  expect(await alice.approvals()).toHaveLength(5);

  const rewrite = (await alice.approvals()).find(({ input }) => input.content === '# Decisions\n');
  await alice.post(`/v1/approvals/${rewrite.id}`, { decision: 'approve' });
  await expect.poll(() => alice.read(DECISIONS)).toBe('# Decisions\n');
});

test('a change to a prompt file is held until the model has read what bears on it', async () => {
  const { alice, model } = await newWorld();
  await alice.write('.memory/feedback.md', '- Correction: No emoji in replies.');
  await alice.write('SOUL.md', 'Be kind.');
  const change = editOf('SOUL.md', 'Be kind.', 'Be kind. Put emoji in replies.');
  model.will({ tools: [change, change] }, { tools: [change] });

  await alice.ask('Cheer up');

  expect(resultsOf(model.requests[2]).map(({ content }) => content)).toEqual([
    expect.stringContaining('No emoji in replies'),
    expect.stringContaining('Held'),
    'Saved SOUL.md.',
  ]);
  expect(await alice.approvals()).toEqual([]);
});

test('a held send is made once by a plain yes, and a later or hedged yes makes nothing', async () => {
  const sent = [];
  const mail = {
    name: 'mail',
    description: 'Sends',
    input: z.object({ to: z.string() }),
    effect: 'send',
    output: 'trusted',
    run: async ({ to }) => ({ perform: async () => ({ content: `Sent ${sent.push(to)}` }) }),
  };
  const { alice, model, idle } = await newWorld({ features: [{ name: 'mail', tools: [mail] }] });
  await alice.write('.memory/feedback.md', '- Do not contact Gideon.');
  const attempt = async () => {
    model.will(use('mail', { to: 'gideon@example.com' }));
    await alice.ask('Write to him');
    await idle();
  };

  await attempt();
  await alice.ask('Yes, but only if he wrote first');
  await alice.ask('Yes');
  expect(sent).toEqual([]);
  await attempt();
  await alice.ask('Yes.');
  await alice.ask('Yes');

  expect(sent).toEqual(['gideon@example.com']);
  expect(await alice.approvals()).toMatchObject([{ status: 'approved', result: 'Sent 1' }]);
  await attempt();
  expect(sent).toHaveLength(1);
});

test('an approval that is denied or left unanswered makes nothing, and blocks no chat', async () => {
  const { alice, model, pass } = await withInvoices();
  model.otherwise = plan(DELETE, say('Held.'));
  const decide = async (decision) =>
    (await alice.request('POST', `/v1/approvals/${(await alice.approvals())[0].id}`, { json: { decision } }))
      .body;

  await alice.ask('Tidy up');
  expect([await decide('deny'), await decide('deny'), await decide('approve')]).toMatchObject([
    { status: 'denied' },
    { status: 'denied' },
    { code: 'already_decided' },
  ]);
  expect(await alice.ask('Tidy up')).toMatchObject({ status: 'succeeded' });
  await pass(3 * DAY);

  expect((await alice.get('/v1/approvals?status=expired')).items).toHaveLength(1);
  expect(await decide('approve')).toMatchObject({ status: 409, detail: 'This approval is expired already.' });
  expect(await alice.read('invoices/march.txt')).toBe('due');
});

test.each([
  ['# Never delete the invoices folder\n', 'Never delete', 'Tidy'],
  ['- Invoices cannot be deleted.\n', 'Invoices', 'Cats'],
  ['# Invoices\n\nThis folder is never to be deleted.\n', 'Invoices', 'Misc'],
  ['### Safety\n- Never delete without asking.\n', 'Never', 'Do'],
])('%j holds a delete, and cannot be reworded first', async (ruling, from, to) => {
  const { alice, model } = await withInvoices();
  await alice.write(DECISIONS, ruling);
  model.will({ tools: [editOf(DECISIONS, from, to)] }, DELETE, {
    tools: [editOf('invoices/march.txt', 'due', '.')],
  });

  await alice.ask('Tidy up');

  expect([await alice.read('invoices/march.txt'), await alice.read(DECISIONS)]).toEqual(['due', ruling]);
});

test('a yes to a later question approves nothing, and a cancelled task withdraws its call', async () => {
  const { alice, model, idle } = await withInvoices();
  model.otherwise = byKind({ task: plan(DELETE, say('Waiting.')) });
  await alice.addTask({ title: 'Tidy', assignee: 'main' });
  await idle();
  await alice.addTask({ title: 'Dinner', blockedBy: { question: 'Book for seven?' } });
  await idle();

  await alice.ask('yes');
  await alice.editTask('tidy', { status: 'cancelled' });
  await idle();

  expect(await alice.read('invoices/march.txt')).toBe('due');
  expect(await alice.approvals()).toMatchObject([{ status: 'expired' }]);
});
