import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { MINUTE } from '../platform/clock.ts';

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

export function localTime(instant: number, timeZone: string): LocalTime {
  const parts = formatters.memo(timeZone).formatToParts(instant);
  const part = (type: Intl.DateTimeFormatPartTypes) =>
    parts.find((found) => found.type === type)?.value ?? '';
  return {
    date: `${part('year')}-${part('month')}-${part('day')}`,
    time: `${part('hour')}:${part('minute')}`,
    weekday: part('weekday'),
  };
}

/** The first moment after `now` at which a local day reaches this time. In a missing hour, the end of the gap. */
export function nextLocalTime(now: number, timeZone: string, time: string): number {
  const step = 15 * MINUTE;
  const reached = (instant: number) => localTime(instant, timeZone).time >= time;
  let instant = (Math.floor(now / step) + 1) * step;
  while (!reached(instant) || reached(instant - step)) instant += step;
  return instant;
}
