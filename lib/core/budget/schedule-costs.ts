import { z } from 'zod';
import type { ScheduledWork } from '../../model/model.ts';
import { DAY, iso } from '../../platform/clock.ts';
import { sortable } from '../../platform/ids.ts';
import { BOOKKEEPING } from '../../platform/record-policies.ts';
import { put, recordType, type Write } from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { ownedBy } from '../workspace/owned-by.ts';

/** A schedule's cost is that of this many local days, today among them. */
const DAYS = 30;

/** An occurrence's cost is kept at least as long as the occurrence is in its schedule's history. */
const OCCURRENCE_KEPT_MS = 120 * DAY;

/** Money that was spent stays spent, whatever a restore puts back. */
const SPENDING = { ...BOOKKEEPING, restore: 'leave' } as const;

/** The dollars that a schedule has cost, by local date. */
const ByDate = z.record(z.string(), z.number());
export const ScheduleCostRecord = recordType('schedule-cost', ByDate, SPENDING);

export const OccurrenceCostRecord = recordType(
  'occurrence-cost',
  z.object({ number: z.number(), budgetGroup: z.string(), usd: z.number() }),
  SPENDING,
);

const costsOf = (agent: string) => `${ownedBy(agent)}schedule-cost/`;
const occurrencesOf = (agent: string, id: string) => `${ownedBy(agent)}occurrence-cost/${id}/`;

function recent(byDate: z.infer<typeof ByDate>, today: string): [string, number][] {
  const first = iso(Date.parse(today) - (DAYS - 1) * DAY).slice(0, 10);
  return Object.entries(byDate).filter(([date]) => date >= first);
}

const total = (byDate: z.infer<typeof ByDate>, today: string) =>
  recent(byDate, today).reduce((sum, [, usd]) => sum + usd, 0);

/** The writes that add a call's cost. They have no condition, so they must be committed with the user's tally. */
export async function bookingFor(
  user: UserScope,
  { agent, schedule, occurrence: number = 0, budgetGroup }: ScheduledWork,
  { date, usd }: { date: string; usd: number },
): Promise<Write[]> {
  const [allKey, oneKey] = [costsOf(agent) + schedule, occurrencesOf(agent, schedule) + sortable(number)];
  const [all, one] = await Promise.all([
    user.records.get(ScheduleCostRecord, allKey),
    user.records.get(OccurrenceCostRecord, oneKey),
  ]);
  const byDate = Object.fromEntries(recent(all?.value ?? {}, date));
  // A restore or an import can make a schedule use a number again.
  const before = one?.value.budgetGroup === budgetGroup ? one.value.usd : 0;
  const now = user.clock.now();
  return [
    put(
      ScheduleCostRecord,
      allKey,
      { ...byDate, [date]: (byDate[date] ?? 0) + usd },
      { expiresAt: now + (DAYS + 2) * DAY },
    ),
    put(
      OccurrenceCostRecord,
      oneKey,
      { number, budgetGroup, usd: before + usd },
      { expiresAt: now + OCCURRENCE_KEPT_MS },
    ),
  ];
}

/** What each of an agent's schedules has cost in the last 30 days, by its id. It takes one read. */
export async function scheduleCosts(
  user: UserScope,
  agent: string,
  today: string,
): Promise<Map<string, number>> {
  const prefix = costsOf(agent);
  const rows = await user.records.list(ScheduleCostRecord, { prefix });
  return new Map(rows.map(({ key, value }) => [key.slice(prefix.length), total(value, today)]));
}

/** What each of a stretch of a schedule's occurrences has cost, by its number. It takes one read. */
export async function occurrenceCosts(
  user: UserScope,
  { agent, id }: { agent: string; id: string },
  numbers: number[],
): Promise<Map<number, number>> {
  if (numbers.length === 0) return new Map();
  const prefix = occurrencesOf(agent, id);
  const [first, last] = [Math.min(...numbers), Math.max(...numbers)];
  const range = { prefix, after: prefix + sortable(first - 1), limit: last - first + 1 };
  const rows = await user.records.list(OccurrenceCostRecord, range);
  return new Map(rows.map(({ value }) => [value.number, value.usd]));
}
