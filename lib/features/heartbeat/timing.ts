import { CronPattern } from 'croner';
import { localTime, parseTime } from '../../core/accounts/local-time.ts';
import { isWithin, Span } from '../../core/gate/ruling-times.ts';
import { DAY, MINUTE } from '../../platform/clock.ts';
import { Fault } from '../../platform/fault.ts';
import { nextOccurrence, readTiming, type Timing } from '../schedules/index.ts';
import { type ItemTiming, LEAST_EVERY_MS, type Meaning } from './meaning.ts';

/** Sunday is first, as in a cron expression. */
export const WEEKDAYS: string[] = Span.shape.days.element.options.toSorted(
  (a, b) => Number(b === 'Sunday') - Number(a === 'Sunday'),
);

export const DAY_MINUTES = DAY / MINUTE;
/** How many stretches of active hours are searched for a clock time that falls in one. */
const MAX_STRETCHES = 8;

/** Parts of the week in a zone. With no spans, all hours are active. */
export interface ActiveHours {
  spans: Span[];
  zone: string;
}

/** Gives the scheduler's form of a timing that `refusalOf` has passed. */
export function scheduled(timing: ItemTiming, zone: string): Timing {
  if (timing.kind === 'cron') return { ...timing, tz: zone };
  if (timing.kind === 'every') return { ...timing, anchorMs: 0 };
  return { kind: 'at', at: parseTime(timing.at, zone, '09:00') ?? 0 };
}

/** Says why a meaning cannot be acted on, if it cannot. */
export function refusalOf({ kind, timings, zone, hours }: Meaning, now: number, userZone: string) {
  if (kind === 'routine' && timings.length === 0) return 'A routine needs a timing.';
  if (kind === 'hours' && hours.length === 0) return 'Active hours need at least one span.';
  if (kind !== 'routine' && kind !== 'once' && timings.length > 0)
    return 'Only a routine or a one-off has timings.';
  try {
    for (const timing of timings) readTiming(timing, now, zone ?? userZone);
  } catch (error) {
    if (error instanceof Fault) return error.message.replace(/^schedule\./, 'timings.');
    throw error;
  }
  return timings.some((timing) => timing.kind === 'cron' && isTooFast(timing.expr))
    ? `An item may run at most every ${LEAST_EVERY_MS / MINUTE} minutes.`
    : undefined;
}

function isTooFast(expr: string): boolean {
  const { minutes } = patternOf(expr);
  const close = minutes.filter(
    (at, index) => (minutes[index + 1] ?? Infinity) - at < LEAST_EVERY_MS / MINUTE,
  );
  // A step that does not divide the hour, such as 7, leaves one short gap in each.
  return close.length > minutes.length / 4;
}

const chosen = (flags: number[]) => flags.flatMap((flag, index) => (flag ? index : []));

/** The minutes of the day that an expression names, its weekdays, and its days of the month if it has any. */
export function patternOf(expr: string) {
  const pattern = new CronPattern(expr, undefined, { sloppyRanges: true });
  return {
    minutes: chosen(pattern.hour).flatMap((hour) =>
      chosen(pattern.minute).map((minute) => hour * 60 + minute),
    ),
    weekdays: chosen(pattern.dayOfWeek),
    dates: pattern.starDOM ? undefined : chosen(pattern.day).map((index) => index + 1),
  };
}

/** Formats a minute of the day as HH:MM. */
export const clockOf = (minute: number) =>
  [Math.floor((minute % DAY_MINUTES) / 60), minute % 60]
    .map((part) => String(part).padStart(2, '0'))
    .join(':');

/** The first active moment that is not before `at`. */
export function nextActive(at: number, { spans, zone }: ActiveHours): number {
  const local = spans.length > 0 && localTime(at, zone);
  if (!local || isWithin(spans, local)) return at;
  const minuteOf = (day: string, time: string) =>
    WEEKDAYS.indexOf(day) * DAY_MINUTES + Number(time.slice(0, 2)) * 60 + Number(time.slice(3));
  const now = minuteOf(local.weekday, local.time);
  const starts = spans.flatMap(({ days, from }) => days.map((day) => minuteOf(day, from)));
  const start = Math.min(...starts.map((minute) => (minute > now ? minute : minute + 7 * DAY_MINUTES)));
  const expr = `${start % 60} ${Math.floor(start / 60) % 24} * * ${Math.floor(start / DAY_MINUTES) % 7}`;
  return nextOccurrence({ kind: 'cron', expr }, at, zone) ?? at;
}

/**
 * The first occurrence after an instant, within the active hours or at their very end. A time that is never within
 * them was set on purpose, so they do not apply to it.
 */
export function nextClockTime(timing: Timing, after: number, hours: ActiveHours): number | undefined {
  const first = nextOccurrence(timing, after, hours.zone);
  let at = first;
  for (let stretch = 0; at !== undefined && stretch < MAX_STRETCHES; stretch++) {
    const opens = nextActive(at - MINUTE, hours);
    if (opens <= at) return at;
    at = nextOccurrence(timing, opens - 1, hours.zone);
  }
  return first;
}
