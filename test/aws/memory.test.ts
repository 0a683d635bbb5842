import { expect, test } from 'vitest';
import { DEFAULT_BEDROCK_MODEL } from '../../lib/platform/aws/bedrock-embedder.ts';
import { makeEverythingDue } from '../support/aws-resources.ts';
import { A } from '../support/client.ts';
import { deploy } from '../support/deployment.ts';
import { lastMessageOf, lastWords, say, use } from '../support/scripts.ts';
import { fact, purposeOf, smallModel } from '../support/small-model.ts';

async function deployed(variables) {
  const deployment = await deploy(variables);
  const { lambdas, poller } = deployment;
  // The template was synthesized for the default embedder.
  for (const grant of Object.values(deployment.grants).flat())
    grant.resource = grant.resource.replace(
      DEFAULT_BEDROCK_MODEL,
      variables?.WAKEFUL_EMBEDDINGS_MODEL ?? '$&',
    );
  const alice = await deployment.user('alice');
  /** The heartbeat's next tick, as if all that is waiting had fallen due. */
  const tick = async () => {
    await makeEverythingDue(deployment.variables.WAKEFUL_TABLE);
    await lambdas.heartbeat.invoke({});
    await poller.idle();
  };
  const ask = async (text, more) => {
    const run = await alice.send(text, more);
    await poller.idle();
    return alice.get(`/v1/runs/${run.id}`);
  };
  return { ...deployment, alice, tick, ask };
}

test('through the bundles: a note is found at once, embedded by Bedrock, recalled, flushed, dreamt and forgotten', async () => {
  const { alice, model, embedded, poller, tick, ask } = await deployed({ WAKEFUL_RECALL_MS: '30000' });
  model.small = smallModel({ facts: [fact('fact', 'home', 'Lives in Osaka.')], actions: [] });
  await alice.write('garage.md', 'The car is a red Volvo.');
  expect(await alice.search('volvo')).toMatchObject({ mode: 'keyword', items: [{ path: 'garage.md' }] });

  await tick();
  expect(await alice.get(`${A}/memory/status`)).toMatchObject({ pending: 0, problems: [] });
  expect(await alice.search('automobile')).toMatchObject({ mode: 'hybrid', items: [{ path: 'garage.md' }] });
  expect(embedded[0]).toEqual({
    path: '/model/amazon.titan-embed-text-v2:0/invoke',
    inputText: 'The car is a red Volvo.',
    dimensions: 512,
  });

  await ask('I live in Osaka, and drive the Volvo there');
  expect(lastMessageOf(model.requests[0])).toContain('The car is a red Volvo.');
  for (let minute = 0; minute < 4; minute++) await tick();
  expect(await alice.read('MEMORY.md')).toContain('Lives in Osaka.');
  expect(model.smallRequests.map(purposeOf)).toEqual(['flush', 'dream']);

  const { id } = await alice.post(`${A}/memory/forget?wait=0`, { text: 'Osaka' });
  await poller.idle();
  expect(await alice.get(`${A}/memory/forget/${id}`)).toMatchObject({ status: 'done' });
  expect(JSON.stringify(await alice.search('Osaka live'))).not.toContain('Osaka');
});

test('on 10,000 lines a cold search makes at most 40 S3 requests and a warm one at most 2, also after 200 small writes', async () => {
  const { alice, lambdas, services, tick } = await deployed({
    WAKEFUL_EMBEDDINGS_MODEL: 'cohere.embed-v4:0',
  });
  const requestsOfSearch = async (query, path) => {
    services.calls.length = 0;
    const { mode, items } = await alice.search(query);
    expect([mode, items[0].path]).toEqual(['hybrid', path]);
    return services.calls.filter(({ service }) => service === 's3').length;
  };
  const measure = async (query, path) => {
    while ((await alice.get(`${A}/memory/status`)).pending > 0) await tick();
    lambdas.search.recycle();
    return [await requestsOfSearch(query, path), await requestsOfSearch(query, path)];
  };
  for (let note = 0; note < 20; note++) {
    const lines = Array.from(
      { length: 500 },
      (_, line) => `note${note} line${line} word${(note * line) % 997}`,
    );
    await alice.write(`notes/${note}.md`, lines.join('\n'));
  }
  const counts = [await measure('note7 line3', 'notes/7.md')];

  // Each write is published by itself, which is the worst case for the number of files.
  for (let write = 1; write <= 200; write++) {
    await alice.write(`small/${write}.md`, `small${write} entry`);
    await tick();
    if (write % 67 === 0 || write === 200) counts.push(await measure(`small${write}`, `small/${write}.md`));
  }

  console.log(`S3 requests, cold and warm: ${JSON.stringify(counts)}`);
  expect(Math.max(...counts.map(([cold]) => cold))).toBeLessThanOrEqual(40);
  expect(Math.max(...counts.map(([, warm]) => warm))).toBeLessThanOrEqual(2);
});

test('through the bundles, 300 turns in a small window compact many times with no rejected request', async () => {
  const { model, ask, tick } = await deployed({
    WAKEFUL_CONTEXT_TOKENS: '9000',
    WAKEFUL_EMBEDDINGS: 'off',
    WAKEFUL_RECALL_MS: '30000',
  });
  model.contextTokens = 14_000;
  model.small = smallModel({ facts: [], summary: 'Many numbered topics were discussed.', actions: [] });

  for (let turn = 1; turn <= 300; turn++) {
    const text = `Turn ${turn} is about topic${turn}. ${`detail${turn} `.repeat(30)}`;
    if (turn % 10 === 0) model.will(use('ls', {}));
    model.will(say(`Answer ${turn}`));
    const before = model.requests.length;
    expect(await ask(text)).toMatchObject({ status: 'succeeded', reply: `Answer ${turn}`, notices: [] });
    expect(lastWords(model.requests[before])).toBe(text);
    if (turn % 25 === 0) await tick();
  }

  const summaries = model.smallRequests.filter((request) => purposeOf(request) === 'summary');
  console.log(`Summaries in 300 turns: ${summaries.length}`);
  expect(summaries.length).toBeGreaterThan(10);
}, 1_800_000);
