import { DAY } from '../../platform/clock.ts';

/** Days are counted from 1970-01-01, and have no time zone. */
export function dayOf(date: string): number {
  return Date.parse(date) / DAY;
}

export function dateOf(day: number): string {
  return new Date(day * DAY).toISOString().slice(0, 10);
}

/** The date in a note's path: `2026-03-02.md`, with a slug before or after, `20260302`, or `2026/03/02`. */
export function dateInPath(path: string): string | undefined {
  const matches = path.matchAll(/(?<!\d)((?:19|20)\d\d)([-_./]?)(\d\d)\2(\d\d)(?!\d)/g);
  const dates = [...matches].map(([, year, , month, day]) => `${year}-${month}-${day}`);
  return dates.findLast((date) => Number.isFinite(dayOf(date)) && dateOf(dayOf(date)) === date);
}

export const dailyNote = (date: string) => `memory/${date}.md`;
