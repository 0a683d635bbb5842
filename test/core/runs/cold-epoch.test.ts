import { expect, test } from 'vitest';
import { toParts } from '../../../lib/core/messages/message.ts';
import { isWorthShrinking } from '../../../lib/core/runs/cold-epoch.ts';
import { notes } from '../../../lib/core/runs/notes.ts';
import { HOUR } from '../../../lib/platform/clock.ts';

const PDF = { path: 'lease.pdf', type: 'application/pdf', pages: 9 };
const message = (...files) => ({ kind: 'message', message: { parts: toParts('Hello', files) } });
const reply = (contextTokens) => ({ kind: 'reply', contextTokens });
const result = (content, more) => ({ kind: 'result', content, ...more });
const OPENED = [{ kind: 'opening' }, message(), reply(20_000)];
const exchanges = (count) => Array.from({ length: count }, () => [message(), reply(30_000)]).flat();

test.each([
  ['has grown', exchanges(1), true],
  ['has hardly grown', [message(), reply(21_000)], false],
  ['has a tool result in an earlier turn', [message(), result('Files'), reply(0), ...exchanges(1)], true],
  ['has a tool result in its last turn', [message(), result('Files'), reply(30_000)], false],
  ['has one before a message that steered it', [message(), result('Files'), message(), reply(30_000)], false],
  ['ended in a failure', [...exchanges(1), message(), { kind: 'interruption' }], false],
  ['was sent a PDF three messages ago', [message(PDF), ...exchanges(2)], false],
  ['was sent a PDF four messages ago', [message(PDF), ...exchanges(3)], true],
  ['has just read a picture', [message(), result('', { pictures: [{}] }), ...exchanges(1)], false],
  ['holds a call for approval', [message(), result(notes.pending), ...exchanges(5)], false],
])('whether an epoch that %s is shrunk after an hour', (_, entries, expected) => {
  expect(isWorthShrinking([...OPENED, ...entries], HOUR)).toBe(expected);
});

test('no epoch is shrunk while its cache may be warm', () => {
  expect(isWorthShrinking([...OPENED, ...exchanges(50)], HOUR - 1)).toBe(false);
});
