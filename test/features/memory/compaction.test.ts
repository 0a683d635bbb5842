import { expect, test } from 'vitest';
import { HOUR } from '../../../lib/platform/clock.ts';
import { httpError, lastWords, messagesOf, resultsOf, say, use } from '../../support/scripts.ts';
import { fact, purposeOf, smallModel } from '../../support/small-model.ts';
import { newWorld } from '../../support/world.ts';

const SMALL = { env: { WAKEFUL_CONTEXT_TOKENS: '8000' } };
const long = (topic) => `Topic ${topic}. ${'Some more detail. '.repeat(230)}`;

async function talk({ alice }, topics) {
  const runs = [];
  for (const topic of topics) runs.push(await alice.ask(long(topic)));
  return runs;
}

test('it flushes first, then keeps the request word for word, and does not compact again at once', async () => {
  const world = await newWorld(SMALL);
  const { alice, model } = world;
  model.small = smallModel({
    facts: [fact('event', 'a', 'Discussed topic alpha.')],
    summary: 'Alpha is finished.',
  });

  const runs = await talk(world, ['alpha', 'beta', 'gamma', 'delta']);

  expect(model.smallRequests.map(purposeOf).join(' ')).toMatch(/^(flush )+(summary ?)+$/);
  expect(await alice.read('memory/2026-03-02.md')).toContain('topic alpha');
  const compacted = model.requests.findIndex((request) => messagesOf(request).includes('Alpha is finished.'));
  expect(lastWords(model.requests[compacted])).toBe(long(['alpha', 'beta', 'gamma', 'delta'][compacted]));
  expect(messagesOf(model.requests[compacted])).not.toContain(long('alpha'));
  expect((await alice.events(runs[compacted])).filter(({ type }) => type === 'compacted')).toHaveLength(1);
  expect((await alice.search('alpha', { within: 'conversations' })).items[0].path).toBe('session:main/1');

  await world.pass(5 * HOUR);
  await alice.ask('Later');
  expect(messagesOf(model.requests.at(-1))).toContain('Alpha is finished.');
});

test('a failed summary drops nothing, says so, and is tried once a turn', async () => {
  const world = await newWorld(SMALL);
  const { alice, model } = world;
  model.small = smallModel({ facts: [] });
  await talk(world, ['alpha', 'beta', 'gamma', 'delta']);
  model.smallRequests.length = 0;
  model.will(use('ls', {}), use('ls', {}));

  expect(await alice.ask('Go on')).toMatchObject({
    status: 'succeeded',
    notices: [{ code: 'summary_failed' }],
  });
  expect(messagesOf(model.requests.at(-1))).toContain(long('alpha'));
  expect(model.smallRequests.map(purposeOf).filter((purpose) => purpose === 'summary')).toHaveLength(1);
});

test('in mid-turn it waits for every tool result, and the turn goes on from its work', async () => {
  const world = await newWorld(SMALL);
  const { alice, model } = world;
  model.small = smallModel({ facts: [], summary: 'Read the three reports.' });
  await alice.write('report.txt', 'A line of the report.\n'.repeat(300));
  const read = { name: 'read', input: { path: 'report.txt' } };
  model.will(
    {
      text: 'Reading.',
      tools: [read, read, read, { name: 'write', input: { path: 'done.txt', content: 'x' } }],
    },
    say('Finished.'),
  );

  expect(await alice.ask('Compare the reports')).toMatchObject({ reply: 'Reading.\n\nFinished.' });

  const [, after] = model.requests;
  expect([after.messages.length, resultsOf(after), lastWords(after)]).toEqual([1, [], 'Compare the reports']);
  expect(messagesOf(after)).toMatch(/Read the three reports\.[\s\S]*Saved done\.txt/);
});

test('when the provider says that the prompt is too long, it is summarised in parts that fit', async () => {
  const world = await newWorld();
  const { alice, model } = world;
  const topicsIn = (input) => [...new Set(input.match(/alpha|beta|gamma|delta|epsilon/g))].join(' ');
  model.small = smallModel({ facts: [], summary: topicsIn });
  await talk(world, ['alpha', 'beta', 'gamma', 'delta', 'epsilon']);
  model.contextTokens = 7000;

  expect(await alice.ask('Next')).toMatchObject({ status: 'succeeded', notices: [] });

  expect(messagesOf(model.requests.at(-1))).toContain('alpha beta gamma delta epsilon');
  for (const rejection of model.rejections.splice(0)) expect(rejection).toContain('too long');
});

test('a context that is full when no summary can be made goes on with an outline', async () => {
  const world = await newWorld();
  await talk(world, ['alpha', 'beta', 'gamma', 'delta', 'epsilon']);
  world.model.will(httpError(413, 'request_too_large'));

  const run = await world.alice.ask('Next');

  expect(run.notices.map(({ code }) => code)).toContain('context_shrunk');
  expect(messagesOf(world.model.requests.at(-1))).toContain('- Topic alpha.');
});
