import { expect, test } from 'vitest';
import { HOUR, iso, MINUTE } from '../../lib/platform/clock.ts';
import { A, parseSse, shownText } from '../support/client.ts';
import { attachedTo, pdfOf, picture } from '../support/documents.ts';
import { startOutside } from '../support/outside.ts';
import { resultsOf, say, use } from '../support/scripts.ts';
import { smallModel } from '../support/small-model.ts';
import { typedClient } from '../support/typed-client.ts';
import { tellWorkspaceStory } from '../support/workspace-story.ts';
import { newWorld } from '../support/world.ts';

// CI runs only this story, so it must reach every function, and all that a bundle loads on first use.
test('one story through every bundle: files, a stream, attachments, tools, a reminder, search and forget', async () => {
  const outside = Object.assign(await startOutside(), { pages: { '/tides': '<h2>High water</h2>' } });
  const world = await newWorld({ env: { ...outside.env, WAKEFUL_EMBEDDINGS: 'bedrock' } });
  const { model, stack, clock } = world;
  const alice = await world.user('0a1b2c3d-0000-4000-8000-000000000001');
  model.small = smallModel({ facts: [], actions: [] });
  const ended = async (run) => world.idle().then(() => alice.ended(run));
  const askCold = async (text, more) => {
    stack.lambdas.turn.recycle();
    return ended(await alice.send(text, more));
  };

  const run = await tellWorkspaceStory({ user: alice, model, ask: askCold });

  const stream = await alice.request('GET', `/v1/runs/${run.id}/events`, {
    headers: { Accept: 'text/event-stream' },
  });
  expect(stream.headers.get('content-type')).toBe('text/event-stream');
  expect(parseSse(stream.text)).toEqual(await alice.events(run));
  expect(shownText(parseSse(stream.text))).toBe('Noted.');
  expect((await world.alice.request('GET', `/v1/runs/${run.id}/events`)).status).toBe(404);

  const attach = (...files) =>
    typedClient(world.fetch, alice).send('main', {
      session: 'files',
      files: files.map((bytes) => ({ bytes })),
    });
  await ended(await attach(await picture().jpeg().toBuffer(), pdfOf(2)));
  expect(attachedTo(model.requests.at(-1)).map(({ type }) => type)).toEqual(['image', 'document']);
  await expect(attach(pdfOf(2).subarray(0, 40))).rejects.toThrow('damaged');

  const inAnHour = { kind: 'at', at: iso(clock.now() + HOUR) };
  model.will(
    use('cron', { action: 'add', schedule: inAnHour, reminder: 'Stretch' }),
    use('bash', { command: 'echo hi | rev' }),
    use('web_fetch', { url: `${outside.url}/tides` }),
    say('Done.'),
  );
  await ended(await alice.send('Go', { session: 'tools' }));
  expect(resultsOf(model.requests.at(-1)).slice(1)).toMatchObject([
    { content: expect.stringMatching(/^ih/) },
    { content: expect.stringContaining('## High water') },
  ]);
  await world.pass(HOUR);
  expect(await alice.inbox()).toEqual(['Stretch']);

  await alice.write('garage.md', 'The car is a red Volvo.\nIt needs new tyres.\n');
  await world.indexed(alice);
  expect(await alice.search('volvo')).toMatchObject({
    mode: 'hybrid',
    items: expect.arrayContaining([expect.objectContaining({ path: 'garage.md' })]),
  });
  const { id } = await alice.post(`${A}/memory/forget?wait=0`, { text: 'Volvo' });
  await world.pass(MINUTE);
  expect(await alice.get(`${A}/memory/forget/${id}`)).toMatchObject({ status: 'done' });
  expect(await alice.read('garage.md')).toBe('It needs new tyres.\n');

  model.will(say('Hello'));
  const completion = await alice.post('/v1/chat/completions', {
    model: 'main',
    messages: [{ role: 'user', content: 'Hi' }],
  });
  expect(completion.choices[0].message.content).toBe('Hello');

  const invoked = new Set(stack.invocations.map((one) => one.function));
  expect(invoked).toEqual(new Set(Object.keys(stack.lambdas)));
});
