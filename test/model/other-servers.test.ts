import { expect, test } from 'vitest';
import { anthropicModel } from '../../lib/model/anthropic.ts';
import { MINUTE } from '../../lib/platform/clock.ts';
import { serve } from '../support/loopback.ts';
import { say, systemOf } from '../support/scripts.ts';
import { fact, smallModel } from '../support/small-model.ts';
import { newWorld } from '../support/world.ts';

const SPELLED_OUT = /JSON Schema:\n.*"facts"/;
const TEA = smallModel({ facts: [fact('preference', 'drinks', 'Likes green tea.')] });

test('once a server has ignored the schema for a reply, the model is told it in the prompt', async () => {
  const { alice, model, live } = await newWorld();
  model.small = (request) => (SPELLED_OUT.test(systemOf(request)) ? TEA(request) : say('They like tea.'));
  await alice.ask('I like green tea');

  await live(15 * MINUTE);
  await alice.ask('Hello');

  expect(await alice.read('memory/2026-03-02.md')).toContain('Preference (drinks): Likes green tea.');
  expect(systemOf(model.requests.at(-1))).not.toContain('JSON Schema');
});

test('a server that keeps to the schema is not sent it twice, even after a reply was cut short', async () => {
  const { alice, model, live } = await newWorld();
  model.small = say('{"facts": [', { stop: 'max_tokens' });
  await alice.ask('I like green tea');
  await live(10 * MINUTE);
  model.small = TEA;
  await live(5 * MINUTE);
  await alice.ask('And black tea');
  await live(10 * MINUTE);

  expect(model.smallRequests.map((request) => SPELLED_OUT.test(systemOf(request)))).toEqual([
    false,
    false,
    false,
  ]);
});

test("llama.cpp's error for a full context is known for what it is", async () => {
  const message = 'request (9031 tokens) exceeds the available context size (8192 tokens), try increasing it';
  const url = await serve((_, response) => {
    response.writeHead(400, { 'content-type': 'application/json' });
    response.end(JSON.stringify({ error: { code: 400, message, type: 'exceed_context_size_error' } }));
  });
  const request = { model: 'local', maxTokens: 10, system: [], tools: [], messages: [] };

  const result = await anthropicModel({ get: async () => 'local' }, url)(request, {
    signal: new AbortController().signal,
    onText() {},
  });

  expect(result.error.kind).toBe('too_long');
});
