import { z } from 'zod';
import { HOUR, MINUTE } from '../platform/clock.ts';
import type { Lifetime } from './cache.ts';
import { costOf, type Price } from './prices.ts';
import { NO_TOKENS } from './usage.ts';

export const LIFETIME_MS: Record<Lifetime, number> = { '5m': 5 * MINUTE, '1h': HOUR };

/** Each pause leaves the earlier ones this much of their weight, so about the last fifty count. */
const KEPT_WEIGHT = 0.98;

/** The recent pauses that outlasted five minutes: those that ended within the hour, and those that did not. */
export const Pauses = z.object({ withinHour: z.number(), longer: z.number() });
export type Pauses = z.infer<typeof Pauses>;

/** Counts a pause between two requests. One that either lifetime would have bridged says nothing about the choice. */
export function withPause(pauses: Pauses, ms: number): Pauses {
  if (ms < LIFETIME_MS['5m']) return pauses;
  const isWithinHour = ms < LIFETIME_MS['1h'];
  return {
    withinHour: pauses.withinHour * KEPT_WEIGHT + (isWithinHour ? 1 : 0),
    longer: pauses.longer * KEPT_WEIGHT + (isWithinHour ? 0 : 1),
  };
}

/**
 * The lifetime that would have cost less over these pauses. A token that is kept for five minutes is written again
 * after each of them. One that is kept for an hour is read after a short one, and written at a higher price after a
 * long one.
 */
export function cheaperLifetime({ withinHour, longer }: Pauses, price: Price | undefined): Lifetime {
  const short = { ...NO_TOKENS, cacheWriteTokens: withinHour + longer };
  const long = {
    ...NO_TOKENS,
    cacheReadTokens: withinHour,
    cacheWriteTokens: longer,
    hourWriteTokens: longer,
  };
  return costOf(long, price) < costOf(short, price) ? '1h' : '5m';
}
