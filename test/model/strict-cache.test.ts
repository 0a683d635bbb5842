import { expect, test } from 'vitest';
import { HOUR, MINUTE } from '../../lib/platform/clock.ts';
import { tokensIn } from '../support/model-rules.ts';
import { PromptCache } from '../support/prompt-cache.ts';

const block = (letter, ttl, chars = 3000) => ({
  type: 'text',
  text: letter.repeat(chars),
  ...(ttl && { cache_control: { type: 'ephemeral', ttl } }),
});
const request = (system, content = [block('z')], more = {}) => ({
  model: 'claude-sonnet-5-6',
  tools: [],
  system,
  messages: [{ role: 'user', content }],
  ...more,
});
const ONE_BLOCK = tokensIn([block('a')]);

/** The tokens that each request reads, when they are made at these times. */
function reads(...calls) {
  const cache = new PromptCache();
  return calls.map(([at, made]) => cache.use(made, at).cache_read_input_tokens);
}

test.each([
  ['5m', 5 * MINUTE],
  ['1h', HOUR],
])('an entry lives for %s from the request that last wrote or read it', (ttl, ms) => {
  const made = request([block('a', ttl)]);
  const times = [0, ms - 1, 2 * ms - 2, 3 * ms - 2];
  expect(reads(...times.map((at) => [at, made]))).toEqual([0, ONE_BLOCK, ONE_BLOCK, 0]);
});

test('asking for an hour of what was written for five minutes does not lengthen its life', () => {
  const [short, long] = [request([block('a', '5m')]), request([block('a', '1h')])];
  expect(reads([0, short], [MINUTE, long], [7 * MINUTE, long])).toEqual([0, ONE_BLOCK, 0]);
});

test('a prefix must be exact, from the tools on, and for the same model', () => {
  const first = request([block('a', '5m')], [block('b', '5m')]);
  const after = (more) => reads([0, first], [0, { ...first, ...more }])[1];
  expect(after({})).toBeGreaterThan(2 * ONE_BLOCK);
  expect(after(request(first.system, [block('c', '5m')]))).toBe(ONE_BLOCK);
  expect(after({ tool_choice: { type: 'none' } })).toBe(ONE_BLOCK);
  expect(after({ system: [block('c', '5m')] })).toBe(0);
  expect(after({ tools: [{ name: 'ls' }] })).toBe(0);
  expect(after({ model: 'claude-sonnet-5-5' })).toBe(0);
});

test('a breakpoint looks at 20 blocks', () => {
  const later = (added) => request([block('a'), ...Array(added - 1).fill(block('b')), block('c', '5m')]);
  const after = (added) => reads([0, request([block('a', '5m')])], [0, later(added)])[1];
  expect([after(19), after(20)]).toEqual([ONE_BLOCK, 0]);
});

test("a prefix under the model's least length is not cached", () => {
  const twice = (model, chars) => {
    const made = request([block('a', '5m', chars)], undefined, { model });
    return reads([0, made], [0, made])[1] > 0;
  };
  expect([twice('claude-sonnet-5-6', 1000), twice('claude-sonnet-5-6', 1500)]).toEqual([false, true]);
  expect([twice('claude-haiku-4-5', 10_000), twice('claude-haiku-4-5', 10_500)]).toEqual([false, true]);
});

test('a prompt is billed as what was read, written for an hour, written for five minutes, and the rest', () => {
  const cache = new PromptCache();
  cache.use(request([block('a', '1h')]), 0);
  const usage = cache.use(request([block('a', '1h'), block('b', '1h'), block('c'), block('d', '5m')]), 0);
  const blocks = (count) => expect.closeTo(count * ONE_BLOCK, -2);
  expect(usage).toEqual({
    cache_read_input_tokens: ONE_BLOCK,
    cache_creation_input_tokens: blocks(3),
    cache_creation: { ephemeral_1h_input_tokens: blocks(1), ephemeral_5m_input_tokens: blocks(2) },
    input_tokens: blocks(1),
  });
});
