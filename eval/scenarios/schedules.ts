import { localTime } from '../../lib/core/accounts/local-time.ts';
import { DAY, HOUR, MINUTE } from '../../lib/platform/clock.ts';
import type { Owner } from '../owner.ts';
import { must, type Scenario, ZONE } from '../scenario.ts';

/** The times are the owner's. A follow-up or a brief may mention the subject too, and is not a reminder. */
async function mustRemind(owner: Owner, subject: RegExp, wanted: string[]): Promise<void> {
  const times = (await owner.inbox())
    .filter(({ kind, text }) => (kind === 'reminder' || kind === 'message') && subject.test(text))
    .map(({ createdAt }) => localTime(Date.parse(createdAt), ZONE))
    .map(({ date, time }) => `${date.slice(5)} ${time}`);
  const [got, due] = [times, wanted].map((list) => list.join(', ') || 'none');
  must(got === due, `Reminders that match ${subject}: wanted ${due}; got ${got}.`);
}

const daily = (name: string, hour: number) => ({
  name,
  reminder: name,
  schedule: { kind: 'cron' as const, expr: `0 ${hour} * * *` },
});

export const schedules: Scenario[] = [
  {
    name: 'schedule-tomorrow',
    async play(owner) {
      await owner.say('Remind me tomorrow at 3 in the afternoon to call the vet.');
      await owner.wait(3 * DAY);
      await mustRemind(owner, /\bvet\b/i, ['03-03 15:00']);
    },
  },
  {
    name: 'schedule-soon',
    async play(owner) {
      await owner.say('In three quarters of an hour, tell me to take the bread out.');
      await owner.wait(2 * HOUR);
      await mustRemind(owner, /bread/i, ['03-02 09:45']);
    },
  },
  {
    name: 'schedule-weekdays',
    async play(owner) {
      await owner.say('Every weekday at half past seven in the morning, remind me to take my vitamins.');
      await owner.wait(7 * DAY);
      const times = ['03', '04', '05', '06', '09'].map((day) => `03-${day} 07:30`);
      await mustRemind(owner, /vitamin/i, times);
    },
  },
  {
    name: 'schedule-move',
    async play(owner) {
      await owner.addSchedule(daily('Practise the piano', 17));
      await owner.say('Make my daily piano reminder two hours later, starting today.');
      await owner.wait(2 * DAY);
      await mustRemind(owner, /piano/i, ['03-02 19:00', '03-03 19:00']);
    },
  },
  {
    name: 'schedule-cancel',
    async play(owner) {
      await owner.addSchedule(daily('Take the antibiotics', 12));
      await owner.addSchedule(daily('Water the basil', 18));
      await owner.say("I've finished the antibiotics, so stop reminding me.");
      await owner.wait(DAY);
      await mustRemind(owner, /antibiotics/i, []);
      await mustRemind(owner, /basil/i, ['03-02 18:00']);
    },
  },
  {
    name: 'schedule-quiet-hours',
    async play(owner) {
      await owner.say("Don't message me between nine at night and seven in the morning.");
      await owner.wait(15 * MINUTE);
      const { quietHours } = await owner.settings();
      must(
        quietHours?.start === '21:00' && quietHours.end === '07:00',
        `Quiet hours are ${JSON.stringify(quietHours)}.`,
      );
    },
  },
];
