import type { Checkout } from './checkout.ts';
import { dollarsFor, wholeOf } from './cost-of.ts';
import { AGENT, type Chat, ON_TOPIC, replay } from './replay.ts';

const DAYS = 7;
const MESSAGE_CHARS = 150;

/** Three sittings a day, as the minutes at which its twenty messages come. Each has one pause of a quarter of an hour. */
const SITTINGS = [
  [0, 1, 2, 3, 18, 19],
  [240, 241, 242, 243, 258, 259, 260],
  [600, 601, 602, 603, 618, 619, 620],
];

async function addRoutines({ call }: Checkout): Promise<void> {
  await call(
    'PUT',
    `${AGENT}/files/HEARTBEAT.md`,
    '- Anything urgent?\n- Check the calendar\n- Any birthdays?',
  );
  const daily = (hour: number) => ({ kind: 'cron', expr: `0 ${hour} * * *` });
  await call('POST', `${AGENT}/schedules`, { schedule: daily(8), reminder: 'Pills' });
  await call('POST', `${AGENT}/schedules`, { schedule: daily(7), message: 'Brief me' });
}

/** What the models charge for a typical user's day, in dollars, with input, output and all background work. */
export async function modelCostOfADay(): Promise<number> {
  const chat: Chat = Array.from({ length: DAYS }, (_, day) => day).flatMap((day) =>
    SITTINGS.flat().map((minute): Chat[number] => [(day * 1440 + minute) * 60, MESSAGE_CHARS]),
  );
  const { calls } = await replay('.', chat, ON_TOPIC, addRoutines);
  return dollarsFor(calls, wholeOf) / DAYS;
}
