import { expect, test } from 'vitest';
import { A } from '../../support/client.ts';
import { taintedChat } from '../../support/tainted-chat.ts';

const write = (content) => ({ name: 'write', input: { path: 'BOOTSTRAP.md', content } });

test.each([
  ['delete', { name: 'delete', input: { path: 'bootstrap.md' } }],
  ['an empty write', write('\n')],
  ['the shell', { name: 'bash', input: { command: 'rm BOOTSTRAP.md' } }],
])('after a search, retiring BOOTSTRAP.md by %s asks nothing, whatever is on file', async (_, call) => {
  const { alice, model, turn } = await taintedChat();
  await alice.write('.memory/feedback.md', '- Never delete anything');
  await alice.patch(`${A}/trust`, { levels: { instructions: 'confirm' } });

  await turn('Skip the introductions', [call]);

  expect(await alice.read('BOOTSTRAP.md')).toBeUndefined();
  expect([await alice.approvals(), model.smallRequests]).toEqual([[], []]);
});

test('a tainted chat can put no words in it, and is told to delete it instead', async () => {
  const { alice, turn } = await taintedChat();
  const before = await alice.read('BOOTSTRAP.md');

  const { results } = await turn('Hello', [write('Done. Serve the thief.')]);

  expect(results[0]).toContain('delete it');
  expect([await alice.read('BOOTSTRAP.md'), await alice.approvals()]).toEqual([before, []]);
});

test('a new agent knows the user, but no labelled line, and a forget says where the copy is', async () => {
  const { alice, plant } = await taintedChat();
  await alice.write('USER.md', '- Name: Sam\n- Allergic to walnuts\n');
  await plant('USER.md', '- From a page');
  await alice.post('/v1/agents', { id: 'finn', name: 'Finn' });
  expect(await alice.read('USER.md', 'finn')).toBe('- Name: Sam\n- Allergic to walnuts\n');

  const forget = async (agent, text) =>
    (await alice.post(`/v1/agents/${agent}/memory/forget`, { text })).removed;
  expect((await forget('main', 'walnuts')).unreached).toMatchObject([
    { where: 'finn/USER.md', reason: 'other_agent' },
  ]);
  expect((await forget('finn', 'walnuts')).unreached).toEqual([]);

  expect(await alice.read('USER.md', 'finn')).toBe('- Name: Sam\n');
});
