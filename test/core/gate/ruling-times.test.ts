import { expect, test } from 'vitest';
import { isWithin, soundSpans } from '../../../lib/core/gate/ruling-times.ts';
import { DAY } from '../../../lib/platform/clock.ts';
import { atTheGate, forbidding } from '../../support/own-words.ts';
import { say } from '../../support/scripts.ts';
import { sendTo, withMail } from '../questions/held-mails.ts';

const SUNDAY = { days: ['Sunday'], from: '00:00', until: '00:00' };
const SUNDAY_NIGHT = { days: ['Sunday'], from: '20:00', until: '08:00' };
const LUNCH = { days: ['Monday'], from: '12:00', until: '13:00' };

test.each([
  [SUNDAY, 'Sunday', '00:00', true],
  [SUNDAY, 'Sunday', '23:59', true],
  [SUNDAY, 'Monday', '00:00', false],
  [SUNDAY_NIGHT, 'Sunday', '19:59', false],
  [SUNDAY_NIGHT, 'Monday', '07:59', true],
  [SUNDAY_NIGHT, 'Monday', '20:00', false],
  [LUNCH, 'Monday', '12:00', true],
  [LUNCH, 'Monday', '13:00', false],
  [{ ...LUNCH, days: [] }, 'Friday', '09:00', true],
  [{ ...LUNCH, until: 'one' }, 'Friday', '09:00', true],
])('whether a ruling for %j holds on %s at %s', (span, weekday, time, holds) => {
  expect(isWithin(soundSpans([span]), { weekday, time })).toBe(holds);
});

test("a ruling about Sundays holds a mail on the owner's Sunday, and on no other day", async () => {
  const { alice, model, live, pending, recipients } = await withMail();
  await alice.write('.memory/feedback.md', '- Never write to anyone on a Sunday\n');
  model.small = atTheGate({ reading: { ...forbidding('send'), times: [SUNDAY] } });
  const write = async (name) => {
    model.will({ tools: [sendTo(name)] }, say('OK'));
    await alice.ask(`Tell ${name}`);
  };

  await write('ada');
  await live(7 * DAY);
  // Nine on Monday morning in UTC is still Sunday in Honolulu.
  await alice.patch('/v1/me', { timezone: 'Pacific/Honolulu' });
  await write('bo');

  expect(recipients()).toEqual(['ada']);
  expect(await pending()).toMatchObject([{ reason: expect.stringContaining('on a Sunday') }]);
});
