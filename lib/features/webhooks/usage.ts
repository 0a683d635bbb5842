import { ANNOUNCEMENTS, AnnouncementRecord } from '../../core/accounts/announcements.ts';
import { USAGE, UsageRecord } from '../../core/budget/account.ts';
import { Totals, totalsOf, usageIn } from '../../core/budget/totals.ts';
import { DAY, iso } from '../../platform/clock.ts';
import { BOOKKEEPING } from '../../platform/record-policies.ts';
import { put, recordType, remove, unchanged } from '../../platform/record-type.ts';
import { ports, type UserScope } from '../../platform/user-scope.ts';

const KEPT_MS = 7 * DAY;

/** What a user had used on one day, before they deleted their account. It is kept with the announcements. */
export const ErasedUsageRecord = recordType('erased-usage', Totals, { ...BOOKKEEPING, restore: 'leave' });
const keyOf = (date: string) => `${ANNOUNCEMENTS}erased/${date}`;

/** A day's totals never fall, even if the user deletes their account and comes back. */
export async function totalsOn(user: UserScope, date: string): Promise<Totals> {
  const [rows, erased] = await Promise.all([
    usageIn(user, date),
    user.records.get(ErasedUsageRecord, keyOf(date)),
  ]);
  return totalsOf([...rows, ...(erased ? [erased.value] : [])]);
}

/** Keeps the totals of each day that has yet to be announced, or may still be today in some zone. */
export async function keepRecentUsage(user: UserScope): Promise<void> {
  if (!ports.backend(user)) return;
  const now = user.clock.now();
  const unsent = await user.records.list(AnnouncementRecord, { prefix: `${ANNOUNCEMENTS}usage/` });
  const near = [now - DAY, now, now + DAY].map((time) => iso(time).slice(0, 10));

  for (const date of new Set([...unsent.map(({ value }) => String(value.data.date)), ...near])) {
    // Each row goes as it is added, so a deletion that is taken up again counts none twice.
    for (const row of await user.records.list(UsageRecord, { prefix: USAGE + date })) {
      const before = await user.records.get(ErasedUsageRecord, keyOf(date));
      const totals = totalsOf([row.value, ...(before ? [before.value] : [])]);
      await user.records.commit([
        remove(row.key, unchanged(row)),
        put(ErasedUsageRecord, keyOf(date), totals, { expiresAt: now + KEPT_MS }),
      ]);
    }
  }
}
