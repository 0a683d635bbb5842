import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { DAY, MINUTE } from '../../platform/clock.ts';
import { Fault } from '../../platform/fault.ts';

export interface LocalTime {
  /** YYYY-MM-DD */
  date: string;
  /** HH:MM */
  time: string;
  weekday: string;
}

/** Making a formatter takes far longer than using one. */
const formatters = new LRUCache<string, Intl.DateTimeFormat>({
  max: 200,
  memoMethod: (timeZone) =>
    new Intl.DateTimeFormat('en-US', {
      timeZone,
      weekday: 'long',
      year: 'numeric',
      month: '2-digit',
      day: '2-digit',
      hour: '2-digit',
      minute: '2-digit',
      hourCycle: 'h23',
    }),
});

export const TimeZone = z
  .string()
  .max(64)
  .refine(isTimeZone, 'must be an IANA time zone such as Europe/Berlin');

function isTimeZone(name: string): boolean {
  try {
    // Newer versions of Node also take an offset, which knows nothing of daylight saving.
    return /^[a-z]/i.test(name) && Boolean(formatters.memo(name));
  } catch {
    return false;
  }
}

const recent = new LRUCache<string, LocalTime>({ max: 1000 });

export function localTime(instant: number, timeZone: string): LocalTime {
  const key = `${Math.floor(instant / MINUTE)} ${timeZone}`;
  const found = recent.get(key) ?? formatted(instant, timeZone);
  recent.set(key, found);
  return found;
}

function formatted(instant: number, timeZone: string): LocalTime {
  const parts = formatters.memo(timeZone).formatToParts(instant);
  const part = (type: Intl.DateTimeFormatPartTypes) =>
    parts.find((found) => found.type === type)?.value ?? '';
  return {
    date: `${part('year')}-${part('month')}-${part('day')}`,
    time: `${part('hour')}:${part('minute')}`,
    weekday: part('weekday'),
  };
}

/** The time that a clock in the zone shows, to the minute, as the instant at which a clock in UTC shows the same. */
export function wallTime(instant: number, timeZone: string): number {
  const { date, time } = localTime(instant, timeZone);
  return Date.parse(`${date.padStart(10, '0')}T${time}Z`);
}

/**
 * The instant at which a clock in the zone first shows this wall time. For a skipped time, it is the end of the gap.
 */
export function instantOf(wall: number, timeZone: string): number {
  const minute = Math.floor(wall / MINUTE) * MINUTE;
  // The offsets of a day before and a day after lie on either side of any change.
  const [early = 0, late = 0] = [minute - DAY, minute + DAY]
    .map((near) => minute - (wallTime(near, timeZone) - near))
    .sort((a, b) => a - b);
  const exact = [early, late].find((instant) => wallTime(instant, timeZone) === minute);
  if (exact !== undefined) return exact + wall - minute;

  let instant = early;
  while (instant < late && wallTime(instant, timeZone) < minute) instant += MINUTE;
  return instant;
}

/** The first moment after `now` at which a local day reaches this time, given as HH:MM. */
export function nextLocalTime(now: number, timeZone: string, time: string): number {
  const today = Date.parse(`${localTime(now, timeZone).date}T${time}Z`);
  const first = instantOf(today, timeZone);
  return first > now ? first : instantOf(today + DAY, timeZone);
}

/** Formats an instant as in "Monday 2026-03-02 09:00". */
export function describeTime(instant: number, timeZone: string): string {
  const { weekday, date, time } = localTime(instant, timeZone);
  return `${weekday} ${date} ${time}`;
}

const ISO_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:?\d\d)?)?$/i;

/** Reads an ISO 8601 time. A time with no offset is in the given zone, and a date alone takes `timeOfDay`. */
export function parseTime(text: string, timeZone: string, timeOfDay: string): number | undefined {
  const [, date = '', time = timeOfDay, offset] = ISO_TIME.exec(text.trim()) ?? [];
  const instant = Date.parse(`${date}T${time}${offset?.toUpperCase() ?? 'Z'}`);
  // Date.parse would take 30 February for a day in March.
  if (!(instant >= 0 && date < '9999' && z.iso.date().safeParse(date).success)) return undefined;
  return offset ? instant : instantOf(instant, timeZone);
}

/** Reads a time as `parseTime` does, or throws a fault that names the field. */
export function readTime(field: string, text: string, timeZone: string, timeOfDay: string): number {
  const instant = parseTime(text, timeZone, timeOfDay);
  if (instant !== undefined) return instant;
  const given = JSON.stringify(text.slice(0, 100));
  throw new Fault(
    'invalid_request',
    `${field}: ${given} is not a real date or time in ISO 8601, such as 2026-03-06 or 2026-03-06T17:00.`,
  );
}

/** What people call a time zone, such as "Central European Time", in the language of `locale`. */
export function zoneName(timeZone: string, locale: string): string {
  const parts = new Intl.DateTimeFormat(locale, { timeZone, timeZoneName: 'longGeneric' }).formatToParts();
  return parts.find(({ type }) => type === 'timeZoneName')?.value ?? timeZone;
}
