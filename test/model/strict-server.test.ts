import Anthropic from '@anthropic-ai/sdk';
import { expect, test } from 'vitest';
import { API_KEY } from '../support/model-server.ts';
import { say, startModel, use } from '../support/scripts.ts';

const text = (words, more) => ({ type: 'text', text: words, ...more });
const user = (...content) => ({ role: 'user', content });
const breakpoint = text('Rule', { cache_control: { type: 'ephemeral' } });
const withoutThinking = (message) => ({ ...message, content: message.content.slice(1) });

/** Three valid exchanges through the real SDK, the last of which is a tool call with its result. */
async function conversation() {
  const model = await startModel();
  const client = new Anthropic({ apiKey: API_KEY, baseURL: model.url, maxRetries: 0 });
  const send = (request) =>
    client.messages
      .stream({ model: 'claude-sonnet-5-6', max_tokens: 100, system: [text('Rules')], ...request })
      .finalMessage();
  model.will(say('One'), say('Two'), use('ls', {}));
  const messages = [];
  for (const words of ['a', 'b', 'c']) {
    messages.push(user(text(words)));
    messages.push({ role: 'assistant', content: (await send({ messages })).content });
  }
  const result = { type: 'tool_result', tool_use_id: messages.at(-1).content.at(-1).id, content: 'Files' };
  return { model, send, result, messages: [...messages, user(result)] };
}

test.each([
  [
    'a call with no result',
    'tool_result',
    ({ messages }) => ({ messages: messages.with(-1, user(text('Hi'))) }),
  ],
  [
    'text before a result',
    'tool_result',
    ({ messages, result }) => ({ messages: messages.with(-1, user(text('Hi'), result)) }),
  ],
  ['a result with no call', 'tool_result', ({ result }) => ({ messages: [user(result)] })],
  ['a changed system prompt', 'different conversation', () => ({ system: [text('Other rules')] })],
  [
    'a changed tool list',
    'different conversation',
    () => ({ tools: [{ name: 'a', description: '', input_schema: {} }] }),
  ],
  [
    'a changed message',
    'different conversation',
    ({ messages }) => ({ messages: messages.with(0, user(text('z'))) }),
  ],
  [
    'thinking left out of the middle',
    'different conversation',
    ({ messages }) => ({ messages: messages.with(3, withoutThinking(messages[3])) }),
  ],
  ['temperature', 'temperature', () => ({ temperature: 1 })],
  ['a thinking budget', 'thinking', () => ({ thinking: { type: 'enabled', budget_tokens: 1024 } })],
  ['a forced tool', 'tool_choice', () => ({ tool_choice: { type: 'any' } })],
  ['a prefill', 'prefill', ({ messages }) => ({ messages: messages.slice(0, 2) })],
  ['a fifth breakpoint', 'maximum of 4', () => ({ system: Array(5).fill(breakpoint) })],
  [
    'an hour after five minutes',
    'must not come after',
    () => ({ system: [breakpoint, text('More', { cache_control: { type: 'ephemeral', ttl: '1h' } })] }),
  ],
  [
    'a lone surrogate',
    'surrogate',
    () => ({ tools: [{ name: 'a', description: '\ud83d', input_schema: {} }] }),
  ],
  ['empty text', 'non-whitespace', () => ({ messages: [user(text(''))] })],
  [
    'an unusual schema keyword',
    'nullable',
    () => ({ tools: [{ name: 'a', description: '', input_schema: { nullable: true } }] }),
  ],
])('the test server rejects %s', async (_, reason, change) => {
  const given = await conversation();
  await expect(given.send({ messages: given.messages, ...change(given) })).rejects.toMatchObject({
    status: 400,
  });
  expect(given.model.rejections.splice(0)).toEqual([expect.stringContaining(reason)]);
});

test('it accepts moved breakpoints, and the oldest thinking left out', async () => {
  const { send, messages } = await conversation();
  const system = [{ ...breakpoint, text: 'Rules' }];
  expect(await send({ system, messages: messages.with(1, withoutThinking(messages[1])) })).toMatchObject({
    stop_reason: 'end_turn',
  });
});
