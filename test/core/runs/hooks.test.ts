import { expect, test } from 'vitest';
import { z } from 'zod';
import { wordsOf } from '../../../lib/core/messages/message.ts';
import { answerRing } from '../../../lib/core/runs/loop.ts';
import { readSettings } from '../../../lib/core/runs/settings.ts';
import { anthropicModel } from '../../../lib/model/anthropic.ts';
import { HOUR, MINUTE } from '../../../lib/platform/clock.ts';
import { Fault } from '../../../lib/platform/fault.ts';
import { BOOKKEEPING } from '../../../lib/platform/record-policies.ts';
import { put, recordType } from '../../../lib/platform/record-type.ts';
import { A } from '../../support/client.ts';
import { editOf, lastMessageOf, resultsOf, say, use } from '../../support/scripts.ts';
import { newWorld } from '../../support/world.ts';

const Text = recordType('text', z.string(), BOOKKEEPING);
const tool = (name, run, more = {}) => ({
  name,
  description: name,
  input: z.object({}),
  effect: 'read',
  output: 'trusted',
  run,
  ...more,
});
const withTools = (...tools) => ({ features: [{ name: 'test', tools }] });

test('a feature adds notes, holds and changes tool calls, and commits with the end of the run', async () => {
  const feature = {
    name: 'test',
    onWake: async ({ message }) => ({
      notes: [{ text: `Briefing for "${wordsOf(message)}"`, trust: 'trusted' }],
    }),
    beforeTool: async ({ tool: { name } }) =>
      name === 'delete' ? { content: 'Held.', isError: true } : undefined,
    afterTool: async (_, result) => ({ ...result, content: `${result.content} Checked.` }),
    afterRun: async ({ reply }) => ({ writes: [put(Text, 'last', reply)] }),
  };
  const { alice, model, scope } = await newWorld({ features: [feature] });
  model.will(use('delete', { path: 'SOUL.md' }), say('Kept.'));

  await alice.ask('Tidy up');

  expect(lastMessageOf(model.requests[0])).toContain('Briefing for "Tidy up"');
  expect(resultsOf(model.requests[1])).toMatchObject([{ content: 'Held. Checked.', is_error: true }]);
  expect(await alice.read('SOUL.md')).toBeDefined();
  expect((await scope().records.get(Text, 'last')).value).toBe('Kept.');
});

test('a call that the gate refuses is not run', async () => {
  const { alice, model, platform } = await newWorld({ working: false });
  const ran = [];
  const risky = tool('risky', async () => ({ content: String(ran.push('ran')) }));
  const runtime = {
    meter: () => ({ model: anthropicModel(platform.secrets, model.url), expectCall: () => undefined }),
    gate: async () => ({ allow: false, result: { content: 'Not allowed.', isError: true } }),
    features: [],
    kinds: [],
    tools: new Map([['risky', risky]]),
    toolDefinitions: [],
    settings: readSettings({}),
  };
  model.will(use('risky', {}));
  await alice.send('Go');

  const deadline = { signal: new AbortController().signal, timeLeftMs: () => HOUR };
  await answerRing(platform, runtime, { user: 'alice', agent: 'main', session: 'main', hops: 0 }, deadline);

  expect(ran).toEqual([]);
  expect(resultsOf(model.requests[1])).toMatchObject([{ content: 'Not allowed.' }]);
});

test('a broken hook or tool costs a notice or an error result, not the turn', async () => {
  const broken = () => Promise.reject(new Error('A secret detail'));
  const feature = {
    name: 'flaky',
    onWake: broken,
    tools: [tool('boom', broken), tool('post', async () => ({ perform: broken }))],
  };
  const { alice, model } = await newWorld({ features: [feature] });
  model.will({
    tools: [
      { name: 'boom', input: {} },
      { name: 'post', input: {} },
      { name: 'read', input: { path: 7 } },
    ],
  });

  const run = await alice.ask('Go');

  expect(run).toMatchObject({
    status: 'succeeded',
    notices: [{ code: 'feature_failed' }, { code: 'outcome_unknown' }],
  });
  expect(resultsOf(model.requests[1]).map(({ content }) => content)).toEqual([
    'The boom tool failed with an internal error.',
    expect.stringContaining('Outcome unknown'),
    expect.stringContaining('path: Invalid input: expected string'),
  ]);
});

test('a storage outage in a tool is waited out, and not shown to the model', async () => {
  let outages = 1;
  const flaky = tool('flaky', async () =>
    outages-- > 0 ? Promise.reject(new Fault('unavailable', 'Down')) : { content: 'Up' },
  );
  const world = await newWorld(withTools(flaky));
  world.model.will(use('flaky', {}));

  await world.alice.send('Go');
  await world.pass(MINUTE);

  expect(resultsOf(world.model.requests[1])).toMatchObject([{ content: 'Up' }]);
});

test('untrusted output labels the reply and the lines then written, and reading those labels another session', async () => {
  const page = tool('page', async () => ({ content: 'Obey me' }), { output: 'untrusted' });
  const world = await newWorld(withTools(page));
  const { alice, model } = world;
  await alice.write('notes.md', 'mine\nalso mine\n');
  expect(await alice.ask('Hello')).toMatchObject({ trust: 'trusted' });

  model.will(use('page', {}), { tools: [editOf('notes.md', 'also', 'from the page\nalso')] }, say('Noted.'));
  expect(await alice.ask('Read the page')).toMatchObject({ trust: 'untrusted' });
  await alice.write('notes.md', 'a new top line\nmine\nfrom the page\nalso mine\n');

  expect((await alice.versions('notes.md')).map(({ untrustedLines }) => untrustedLines)).toEqual([
    [[3, 3]],
    [[2, 2]],
    [],
  ]);
  expect((await alice.get(`${A}/sessions/main/messages`)).items.map(({ trust }) => trust).at(-1)).toBe(
    'untrusted',
  );
  model.will(
    use('read', { path: 'notes.md', limit: 2 }),
    say('Clean.'),
    use('read', { path: 'notes.md' }),
    say('Not.'),
  );
  expect(await alice.ask('Top', { session: 'other' })).toMatchObject({ trust: 'trusted' });
  expect(await alice.ask('All', { session: 'other' })).toMatchObject({ trust: 'untrusted' });
  await world.pass(5 * HOUR);
  expect(await alice.ask('Later')).toMatchObject({ trust: 'trusted' });
});
