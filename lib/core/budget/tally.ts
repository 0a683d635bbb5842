import { z } from 'zod';
import { DAY, MINUTE } from '../../platform/clock.ts';
import { BOOKKEEPING } from '../../platform/record-policies.ts';
import { recordType } from '../../platform/record-type.ts';
import { mayBeAtWork, type UserScope } from '../../platform/user-scope.ts';

/** Background work stops at this share of a cap, which leaves the rest for the user to talk. */
export const BACKGROUND_SHARE = 0.8;

/** A reservation lasts longer than any model call. */
export const HOLD_MS = 11 * MINUTE;

const Spent = z.object({ period: z.string(), usd: z.number() });

/** What has been spent, and what is set aside for the calls that are under way. */
export const Tally = z.object({
  day: Spent,
  month: Spent,
  holds: z.record(z.string(), z.object({ usd: z.number(), until: z.number(), process: z.string() })),
  /** The last call's cost. No reservation is for less. */
  lastUsd: z.number(),
  /** The caps that the user has been told of. */
  told: z.array(z.string()),
});
export type Tally = z.infer<typeof Tally>;

export const TallyRecord = recordType('spending', Tally, { ...BOOKKEEPING, restore: 'leave' });

export type Span = 'day' | 'month';
export type Caps = Record<Span, number | undefined>;

const NOTHING = { period: '', usd: 0 };

/** No change of time zone puts the date back by more than this. */
const MAX_ZONE_SHIFT_MS = 2 * DAY;

/**
 * The tally as of a date. Changing zone never takes a period back, so it cannot start a day twice. What was
 * spent under a fast clock counts as today's, or that day would last until the calendar caught up.
 */
export function asOf(stored: Tally | undefined, date: string, user: UserScope): Tally {
  const { day = NOTHING, month = NOTHING, holds = {}, lastUsd = 0, told = [] } = stored ?? {};
  const wasFast = Date.parse(day.period) - Date.parse(date) > MAX_ZONE_SHIFT_MS;
  const rolled = (spent: Tally['day'], period: string) =>
    period > spent.period ? { period, usd: 0 } : wasFast ? { ...spent, period } : spent;
  const live = Object.entries(holds).filter(
    ([, { until, process }]) => until > user.clock.now() && mayBeAtWork(user, process),
  );
  return {
    day: rolled(day, date),
    month: rolled(month, date.slice(0, 7)),
    holds: Object.fromEntries(live),
    lastUsd,
    told,
  };
}

export function charged({ day, month, holds: { ...holds }, told }: Tally, id: string, usd: number): Tally {
  delete holds[id];
  return {
    day: { ...day, usd: day.usd + usd },
    month: { ...month, usd: month.usd + usd },
    holds,
    lastUsd: usd,
    told,
  };
}

/**
 * A call may start while all that is spent or set aside is under the cap. So however many run at once, the cap
 * is passed by at most the last one's cost. `busy` means that only reservations are in the way.
 */
export function standing(
  tallies: Tally[],
  caps: Caps,
  background: boolean,
  except?: string,
): 'free' | 'busy' | Span {
  const held = tallies
    .flatMap(({ holds }) => Object.entries(holds))
    .reduce((sum, [id, { usd }]) => sum + (id === except ? 0 : usd), 0);
  const left = (span: Span) =>
    (caps[span] ?? Number.POSITIVE_INFINITY) * (background ? BACKGROUND_SHARE : 1) -
    tallies.reduce((sum, tally) => sum + tally[span].usd, 0);
  const spans: Span[] = ['month', 'day'];
  return (
    spans.find((span) => left(span) <= 0) ?? (spans.some((span) => left(span) <= held) ? 'busy' : 'free')
  );
}
