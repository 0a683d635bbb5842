import { SECOND } from '../platform/clock.ts';

/** The wait that a response asks for, in seconds or as a date. Zero if it names none. */
export function retryAfterMs(headers: Pick<Headers, 'get'>, now: number): number {
  const value = headers.get('retry-after')?.trim() ?? '';
  return Math.max(0, (/^\d+$/.test(value) ? Number(value) * SECOND : Date.parse(value) - now) || 0);
}
