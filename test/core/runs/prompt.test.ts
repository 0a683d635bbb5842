import { mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { HOUR } from '../../../lib/platform/clock.ts';
import { A } from '../../support/client.ts';
import { SAVED_FORMS } from '../../support/saved-forms.ts';
import { allOf, editOf, lastMessageOf, messagesOf, systemOf, thinkingOf } from '../../support/scripts.ts';
import { newWorld } from '../../support/world.ts';

const filesIn = (request) => [...systemOf(request).matchAll(/<file path="(.*)">/g)].map(([, path]) => path);

test('a new agent gets the templates in order, in a small prompt that is the same for everyone', async () => {
  const world = await newWorld();
  await world.alice.ask('Hi');
  await world.pass(HOUR);
  await (await world.user('bob')).ask('Hi');
  const [first, second] = world.model.requests;

  expect(filesIn(first)).toEqual(
    ['SOUL', 'IDENTITY', 'USER', 'AGENTS', 'TOOLS', 'MEMORY', 'BOOTSTRAP'].map((name) => `${name}.md`),
  );
  expect([second.system, second.tools]).toEqual([first.system, first.tools]);
  expect(Buffer.byteLength(JSON.stringify([first.system, first.tools]))).toBeLessThan(16_000);
});

test("the time travels with each message, in the user's zone", async () => {
  const { alice, model } = await newWorld();
  await alice.patch('/v1/me', { timezone: 'Pacific/Pago_Pago' });
  await alice.ask('Hi');
  expect(lastMessageOf(model.requests[0])).toContain('Sunday 2026-03-01 22:00 (Pacific/Pago_Pago)');
});

test('a file that is edited or deleted in an editor is seen on the next turn, once, and keeps its version', async () => {
  const { alice, model, workspaceFolder } = await newWorld();
  await alice.ask('One');
  const agents = join(workspaceFolder, 'AGENTS.md');
  writeFileSync(agents, `${readFileSync(agents)}\n- Never book on Fridays.\n`);
  rmSync(join(workspaceFolder, 'TOOLS.md'));

  await alice.ask('Two');
  await alice.ask('Three');
  await alice.write('AGENTS.md', 'Replaced');

  expect(lastMessageOf(model.requests[1])).toContain('+- Never book on Fridays.');
  expect(lastMessageOf(model.requests[1])).not.toContain('A conversation ends');
  expect(lastMessageOf(model.requests[1])).toContain('TOOLS.md is gone');
  expect(lastMessageOf(model.requests[2])).not.toMatch(/AGENTS|TOOLS/);
  expect((await alice.versions('AGENTS.md')).map(({ author }) => author)).toEqual([
    'user',
    'outside',
    'template',
  ]);
});

test('a prompt file matches in any letter case, and the exact name wins', async () => {
  const { alice, model } = await newWorld();
  await alice.write('Identity.MD', 'I am the variant.');
  await alice.ask('Hi', { session: 'one' });
  await alice.remove('IDENTITY.md');
  await alice.ask('Hi', { session: 'two' });

  expect(model.requests.map((request) => systemOf(request).includes('I am the variant.'))).toEqual([
    false,
    true,
  ]);
});

test('a folder that was filled before first use is kept, and gains only what it lacks', async () => {
  const { alice, model, workspaceFolder } = await newWorld();
  mkdirSync(workspaceFolder, { recursive: true });
  writeFileSync(join(workspaceFolder, 'soul.md'), 'An old soul.');

  await alice.ask('Hi');

  expect(filesIn(model.requests[0])).toEqual([
    'soul.md',
    'IDENTITY.md',
    'USER.md',
    'AGENTS.md',
    'TOOLS.md',
    'MEMORY.md',
  ]);
});

test.each(Object.entries(SAVED_FORMS))(
  'a prompt file saved with %s reads like a clean one',
  async (_, save) => {
    const { alice, model } = await newWorld();
    const text = '# Zoë\n\n- 周五去杭州 🙂\n';
    await alice.write('USER.md', save(text));

    expect(await alice.ask('Hi')).toMatchObject({ notices: [] });
    expect(systemOf(model.requests[0])).toContain(`<file path="USER.md">\n${text}</file>`);
  },
);

test('truncation keeps both ends, and is told to the model and on every run to the user', async () => {
  const { alice, model } = await newWorld();
  await alice.write('AGENTS.md', `First rule.\n${'🙂 filler\n'.repeat(2200)}Last rule.\n`);
  const notices = [
    {
      code: 'prompt_truncated',
      message: expect.stringContaining('AGENTS.md'),
      params: { path: 'AGENTS.md' },
    },
  ];

  const run = await alice.ask('One');

  expect(systemOf(model.requests[0])).toMatch(
    /First rule\.[\s\S]*\[Truncated: 202\d characters of AGENTS.md[\s\S]*Last rule\./,
  );
  expect(run.notices).toEqual(notices);
  expect(await alice.events(run)).toContainEqual(
    expect.objectContaining({ type: 'notice', code: 'prompt_truncated' }),
  );
  expect((await alice.ask('Two')).notices).toEqual(notices);
});

test('over the total budget, the longest files give way and the short ones stay whole', async () => {
  const { alice, model } = await newWorld({ env: { WAKEFUL_PROMPT_TOTAL_CHARS: '10000' } });
  await alice.write('SOUL.md', 'α'.repeat(9000));
  await alice.write('USER.md', 'β'.repeat(9000));

  const { notices } = await alice.ask('Hi');

  expect(notices.map(({ params }) => params.path)).toEqual(['SOUL.md', 'USER.md']);
  expect(systemOf(model.requests[0])).toContain('## Constraints');
  expect(model.requests[0].system[1].text.length).toBeLessThan(10_500);
});

test('a prompt file that cannot be read is reported, and the turn goes on', async () => {
  const { alice, model, workspaceFolder, home } = await newWorld();
  await alice.write('USER.md', Buffer.from([0x89, 0x50, 0, 1, 2, 0, 0xff, 3, 0, 4]));
  await alice.write('SOUL.md', Buffer.from('Café', 'latin1'));
  writeFileSync(join(home, 'outside.md'), 'Outside text');
  rmSync(join(workspaceFolder, 'TOOLS.md'));
  symlinkSync(join(home, 'outside.md'), join(workspaceFolder, 'TOOLS.md'));

  const { status, notices } = await alice.ask('Hi');

  expect(status).toBe('succeeded');
  expect(notices.map(({ params }) => params.problem).join('\n')).toMatch(
    /SOUL.md .*not UTF-8.*\nUSER.md is not text.*\nTOOLS.md .*symbolic link/,
  );
  expect(allOf(model.requests[0])).not.toContain('Outside text');
});

test('half a surrogate pair in a message does not reach the model', async () => {
  const { alice } = await newWorld();
  expect(await alice.ask('Cut \ud83d')).toMatchObject({ status: 'succeeded' });
});

const NEW_TOOL = {
  name: 'extra',
  description: 'New.',
  input: z.object({}),
  effect: 'read',
  output: 'trusted',
};

test.each([
  ['four idle hours', (world) => world.pass(4 * HOUR)],
  [
    'a change of tools',
    (world) => world.features.push({ name: 'extra', tools: [NEW_TOOL] }) && world.restart(),
  ],
])('%s start an epoch: a fresh prompt and the conversation, without its thinking', async (_, change) => {
  const world = await newWorld();
  await world.alice.ask('Cut \ud83d My cat is called Miso');
  await world.alice.write('MEMORY.md', 'A newer memory');
  await change(world);

  await world.alice.ask('And my cat?');

  const request = world.model.requests[1];
  expect(systemOf(request)).toContain('A newer memory');
  expect(messagesOf(request)).toContain('My cat is called Miso');
  expect(thinkingOf(request)).toEqual([]);
});

test('agents keep their own files and sessions', async () => {
  const { alice, model } = await newWorld();
  await alice.post('/v1/agents', { id: 'work' });
  await alice.write('MEMORY.md', 'Work memory', 'work');
  await alice.ask('Work talk', { agent: 'work' });
  await alice.ask('Home talk');

  expect(allOf(model.requests[0])).toContain('Work memory');
  expect(allOf(model.requests[1])).not.toMatch(/Work (memory|talk)/);
  expect((await alice.get(`${A}/sessions`)).items).toMatchObject([{ id: 'main' }]);
});

test("when the user undoes the agent's edit, the next turn sees that", async () => {
  const { alice, model } = await newWorld();
  const original = await alice.read('MEMORY.md');
  model.will({ tools: [editOf('MEMORY.md', '## Constraints', '- A wrong fact\n## Constraints')] });
  await alice.ask('Remember');
  await alice.write('MEMORY.md', original);

  await alice.ask('Now?');

  expect(lastMessageOf(model.requests.at(-1))).toContain(
    `MEMORY.md now reads:\n<file path="MEMORY.md">\n${original}`,
  );
});

test('a long message is carried whole into the next epoch', async () => {
  const world = await newWorld();
  await world.alice.ask(`${'A long paste. '.repeat(2000)}The end.`);
  await world.pass(5 * HOUR);
  await world.alice.ask('And?');
  expect(messagesOf(world.model.requests.at(-1))).toContain('The end.');
});
