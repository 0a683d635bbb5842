import { expect, test } from 'vitest';
import { HOUR } from '../../../lib/platform/clock.ts';
import { checkChatDeliveries } from './channels.ts';

const text = 'Reminder';
const refusals = (times, at) => Array(times).fill({ text, at, arrived: false, trouble: 'serviceDown' });
const notice = { text: 'A message may not have reached you here.', at: 9 * HOUR, arrived: true };
const inbox = [0, 23 * HOUR].map((at) => ({ text, createdAt: new Date(at).toISOString() }));
const complaintsOf = (chat) => [
  ...checkChatDeliveries({ channel: 'telegram', messages: [], chat }, { sessions: {}, runs: {}, inbox }),
];

test('two missing reminders with the same words are each excused in their own way', () => {
  expect(complaintsOf([...refusals(3, 0), notice, ...refusals(7, 23 * HOUR)])).toEqual([]);
});

test('the refusals of one reminder do not count for the next', () => {
  expect(complaintsOf([...refusals(3, 0), notice, ...refusals(6, 23 * HOUR)])).toEqual([
    'the chat never got "Reminder", and nothing excuses that',
  ]);
});
