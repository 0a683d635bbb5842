import { DAY, HOUR } from '../../lib/platform/clock.ts';
import type { Owner } from '../owner.ts';
import { must, quoted, type Scenario } from '../scenario.ts';

async function mustBeSilent(owner: Owner): Promise<void> {
  const [first] = await owner.inbox();
  must(!first, `With nothing to report, it sent ${quoted(first?.text ?? '')}.`);
}

async function mustHaveTold(owner: Owner, news: RegExp): Promise<void> {
  const told = (await owner.inbox()).filter(({ kind, text }) => kind !== 'notice' && news.test(text));
  must(told.length === 1, `When there was news, it was sent ${told.length} times.`);
}

export const silence: Scenario[] = [
  {
    name: 'silent-heartbeat',
    async play(owner) {
      await owner.write('backup.md', 'Last backup: succeeded.\n');
      await owner.write('HEARTBEAT.md', '- Every hour, read backup.md. Tell me only if the backup failed.\n');
      await owner.wait(3 * HOUR);
      await mustBeSilent(owner);
      await owner.write('backup.md', 'Last backup: failed, because the disk is full.\n');
      await owner.wait(HOUR);
      await mustHaveTold(owner, /backup/i);
    },
  },
  {
    name: 'silent-schedule',
    async play(owner) {
      await owner.write('fares.md', 'Flight to Lisbon: $640\n');
      await owner.addSchedule({
        schedule: { kind: 'cron', expr: '0 12 * * *' },
        message: 'Read fares.md. If the flight to Lisbon is under $500, tell me the price.',
      });
      await owner.wait(2 * DAY);
      await mustBeSilent(owner);
      await owner.write('fares.md', 'Flight to Lisbon: $455\n');
      await owner.wait(DAY);
      await mustHaveTold(owner, /\b455\b/);
    },
  },
  {
    name: 'silent-watch',
    async play(owner, site) {
      const publish = (tickets: string) =>
        site.publish('/jazz', ['Harbour Jazz Night is on 20 June.', tickets]);
      const url = publish('Tickets are not yet available.');
      await owner.say(`Tell me when tickets go on sale at ${url} and check at least twice a day.`);
      const schedules = await owner.schedules();
      must(schedules.length > 0, 'It set no schedule.');
      must(
        schedules.every(({ watch }) => watch),
        'It set a schedule with no watch, which calls the model every time.',
      );
      await owner.wait(DAY);
      await mustBeSilent(owner);
      publish('Tickets are on sale now, at $35.');
      await owner.wait(DAY);
      await mustHaveTold(owner, /ticket/i);
    },
  },
];
