import { expect, test } from 'vitest';
import { KEPT_CHARS, layingOut } from '../../../lib/features/schedules/watch-layout.ts';

const digestOf = async (text) => (await layingOut.run(text)).digest;

test.each([
  ['{"a": 1, "b": [1, 2]}', '{\n  "b": [1,2],\n  "a": 1\n}\n'],
  ['Two mails\n{"a":1,"b":2}', 'Two mails\n{"b":2,"a":1}'],
  ['one\r\ntwo\r\n', 'one\ntwo'],
])('%j is the same result as %j', async (one, other) => {
  expect(await digestOf(one)).toBe(await digestOf(other));
});

test.each([
  ['an id that is too long for a number', '{"id":1234567890123456789}', '{"id":1234567890123456788}'],
  ['the order of a list', '[1,2]', '[2,1]'],
  ['the end of a long text', `${'x\n'.repeat(KEPT_CHARS)}a`, `${'x\n'.repeat(KEPT_CHARS)}b`],
  [
    'JSON too deep to lay out',
    `${'['.repeat(1e5)}1${']'.repeat(1e5)}`,
    `${'['.repeat(1e5)}2${']'.repeat(1e5)}`,
  ],
])('a change in %s counts', async (_, one, other) => {
  expect(await digestOf(one)).not.toBe(await digestOf(other));
});

test('each record of a list has a line of its own', async () => {
  const { text } = await layingOut.run('{"mails":[{"to":"a","id":1},{"to":"b","id":2}]}');
  expect(text).toBe('{\n"mails": [\n{"id": 1, "to": "a"}\n{"id": 2, "to": "b"}\n]\n}\n');
});
