import type { MiddlewareHandler } from 'hono';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import type { ApiEnv } from '../core/feature.ts';
import { HOUR, MINUTE } from '../platform/clock.ts';
import { Fault, isOutage } from '../platform/fault.ts';
import { BOOKKEEPING } from '../platform/record-policies.ts';
import { put, recordType, unchanged } from '../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../platform/records.ts';
import type { UserScope } from '../platform/user-scope.ts';

/** A process takes this many of a user's requests at a time from the table, so most requests cost no round trip. */
const BATCH = 10;

const TakenRecord = recordType('requests', z.object({ minute: z.number(), count: z.number() }), BOOKKEEPING);
const KEY = 'requests';

/**
 * Limits each user's requests by the real minute, even under a simulated clock. Unless `shared` is set, each
 * process keeps its own count.
 */
export function limitRate(perMinute: number, shared: boolean): MiddlewareHandler<ApiEnv> {
  const allowances = new LRUCache<string, { minute: number; left: number; isLast: boolean }>({
    max: 100_000,
  });
  return async (c, next) => {
    const { user } = c.var;
    const now = Date.now();
    const minute = Math.floor(now / MINUTE);
    const known = allowances.get(user.id);
    const allowance =
      known?.minute === minute ? known : { minute, left: shared ? 0 : perMinute, isLast: !shared };
    allowances.set(user.id, allowance);

    if (allowance.left <= 0 && allowance.isLast)
      throw new Fault('rate_limited', `A user may make ${perMinute} requests a minute.`, {
        retryAfterMs: MINUTE - (now % MINUTE),
      });
    allowance.left--;

    // The next batch is taken in parallel with a request, so that no request waits for the table before it starts.
    const refill = async () => {
      const taken = await takeBatch(user, minute, perMinute);
      Object.assign(allowance, { left: allowance.left + taken, isLast: taken === 0 });
    };
    await Promise.all([next(), allowance.left <= 0 && !allowance.isLast && refill()]);
  };
}

async function takeBatch(user: UserScope, minute: number, perMinute: number): Promise<number> {
  try {
    return await untilUncontended(async () => {
      const stored = await user.records.get(TakenRecord, KEY);
      const count = stored && stored.value.minute >= minute ? stored.value.count : 0;
      const taken = Math.max(0, Math.min(BATCH, perMinute - count));
      const value = { minute: Math.max(minute, stored?.value.minute ?? 0), count: count + taken };
      const write = put(TakenRecord, KEY, value, { expect: unchanged(stored), expiresAt: Date.now() + HOUR });
      return taken === 0 || (await user.records.commit([write])).ok ? taken : CONTENDED;
    });
  } catch (error) {
    // The request will meet the outage itself, if it lasts.
    if (isOutage(error)) return 1;
    throw error;
  }
}
