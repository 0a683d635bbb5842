import { SECOND } from './clock.ts';

/** Returns the wait that `Retry-After` asks for, in seconds or as a date. Returns undefined if it names none. */
export function retryAfterMs(headers: Pick<Headers, 'get'>, now: number): number | undefined {
  const value = headers.get('retry-after');
  if (!value) return undefined;
  const ms = Number.isNaN(Number(value)) ? Date.parse(value) - now : Number(value) * SECOND;
  return Number.isFinite(ms) ? Math.max(0, Math.ceil(ms)) : undefined;
}
