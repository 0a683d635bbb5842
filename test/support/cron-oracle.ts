import { CronExpressionParser } from 'cron-parser';
import { nextOccurrence, readTiming } from '../../lib/features/schedules/timing.ts';
import { DAY, HOUR, MINUTE } from '../../lib/platform/clock.ts';

const YEAR = { from: Date.parse('2026-01-01T00:00:30Z'), to: Date.parse('2027-01-01T00:00:00Z') };

const changes = new Map<string, number[]>();

/** The hours in which a zone's offset changes, found with nothing of the product's. */
function changesIn(timeZone: string): number[] {
  const format = new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' });
  const offset = (at: number) => format.format(at).split(' ').at(-1);
  const days = Array.from({ length: 366 }, (_, day) => YEAR.from + day * DAY).filter(
    (at) => offset(at) !== offset(at + DAY),
  );
  const hours = days.flatMap((day) => Array.from({ length: 24 }, (_, hour) => day + hour * HOUR));
  return hours.filter((at) => offset(at) !== offset(at + HOUR));
}

/** Leaves out the hours around a change, where Wakeful has a rule of its own. */
function awayFromChanges(instants: number[], tz: string): number[] {
  const near = changes.get(tz) ?? changesIn(tz);
  changes.set(tz, near);
  return instants.filter((at) => near.every((change) => at < change - 61 * MINUTE || at > change + 2 * HOUR));
}

/** By cron-parser, which shares no code with the product. */
function independentTimes(expr: string, tz: string): number[] {
  const times = CronExpressionParser.parse(expr, { tz, currentDate: YEAR.from, endDate: YEAR.to });
  return Array.from(times, (time) => time.getTime());
}

export function ourTimes(expr: string, tz: string): number[] {
  const timing = readTiming({ kind: 'cron', expr }, YEAR.from, tz);
  const ours: number[] = [];
  for (
    let at = nextOccurrence(timing, YEAR.from, tz);
    at !== undefined && at <= YEAR.to;
    at = nextOccurrence(timing, at, tz)
  )
    ours.push(at);
  return ours;
}

export function compareOverAYear(expr: string, tz: string): { ours: number[]; theirs: number[] } {
  return {
    ours: awayFromChanges(ourTimes(expr, tz), tz),
    theirs: awayFromChanges(independentTimes(expr, tz), tz),
  };
}

/**
 * Watches a clock in the zone, a quarter of an hour at a time, and fires whenever it first reaches or passes a
 * time that the expression names. It needs no rule for a gap or a repeat. cron-parser cannot cross a half-hour shift.
 */
export function watchedTimes(expr: string, tz: string): number[] {
  const clock = new Intl.DateTimeFormat('sv', { timeZone: tz, dateStyle: 'short', timeStyle: 'short' });
  const shown = (at: number) => Date.parse(`${clock.format(at).replace(' ', 'T')}Z`);
  const named = CronExpressionParser.parse(expr, { tz: 'UTC', currentDate: shown(YEAR.from) });
  const times: number[] = [];
  let next = named.next().getTime();
  for (let at = YEAR.to - 365 * DAY + 15 * MINUTE; at <= YEAR.to; at += 15 * MINUTE) {
    // No zone is more than 14 hours ahead.
    if (at + 14 * HOUR < next || shown(at) < next) continue;
    times.push(at);
    while (next <= shown(at)) next = named.next().getTime();
  }
  return times;
}
