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
];
