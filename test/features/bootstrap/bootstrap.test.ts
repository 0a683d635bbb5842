import { expect, test } from 'vitest';
import { HOUR } from '../../../lib/platform/clock.ts';
import { A } from '../../support/client.ts';
import { editOf, httpError, lastMessageOf, resultsOf, systemOf, use } from '../../support/scripts.ts';
import { newWorld } from '../../support/world.ts';

const leads = (request) => systemOf(request).includes('<file path="BOOTSTRAP.md">');

test('once deleted, BOOTSTRAP.md returns neither by a restart nor by the agent', async () => {
  const world = await newWorld();
  const { alice, model } = world;
  model.will(use('delete', { path: 'BOOTSTRAP.md' }));
  await alice.ask('Skip the introductions');
  await world.restart();

  model.will(use('write', { path: 'bootstrap.md', content: 'Again' }));
  await alice.ask('Hi', { session: 'other' });

  expect(model.requests.map(leads)).toEqual([true, true, false, false]);
  expect(resultsOf(model.requests[3])).toMatchObject([{ is_error: true }]);
  expect(await alice.read('BOOTSTRAP.md')).toBeUndefined();
});

test('it goes when the agent has an identity, though the model leaves it', async () => {
  const { alice, model } = await newWorld();
  await alice.ask('Hello');
  expect(await alice.read('BOOTSTRAP.md')).toBeDefined();

  model.will({ tools: [editOf('IDENTITY.md', '- Name:', '- Name: Juniper')] });
  await alice.ask('You are Juniper');
  await alice.ask('Good');

  expect(await alice.versions('BOOTSTRAP.md')).toMatchObject([{ deleted: true, author: 'system' }, {}]);
  expect(lastMessageOf(model.requests.at(-1))).toContain('BOOTSTRAP.md is gone');
});

test.each([
  ['a reset', 'main', (alice) => alice.post(`${A}/sessions/main/reset`)],
  ['another session', 'other', () => {}],
])('it does not lead a second conversation, begun by %s', async (_, session, between) => {
  const { alice, model } = await newWorld();
  await alice.ask('Hello');
  await between(alice);
  await alice.ask('Hello again', { session });

  expect(model.requests.map(leads)).toEqual([true, false]);
  expect(await alice.read('BOOTSTRAP.md')).toBeUndefined();
});

test('it outlasts a failed turn and a long pause, but not ten turns', async () => {
  const world = await newWorld();
  const { alice, model } = world;
  model.will(httpError(401, 'authentication_error'));
  await alice.ask('Hello?', { session: 'failed' });
  await alice.ask('Turn 1');
  await world.pass(5 * HOUR);
  for (let turn = 2; turn < 10; turn++) await alice.ask(`Turn ${turn}`);
  expect(await alice.read('BOOTSTRAP.md')).toBeDefined();

  await alice.ask('Turn 10');
  expect(await alice.read('BOOTSTRAP.md')).toBeUndefined();
});
