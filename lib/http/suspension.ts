import type { MiddlewareHandler } from 'hono';
import { LRUCache } from 'lru-cache';
import { isSuspended, SUSPENDED } from '../core/accounts/suspension.ts';
import type { ApiEnv } from '../core/feature.ts';
import { HOUR, SECOND } from '../platform/clock.ts';
import { Fault } from '../platform/fault.ts';

const FRESH_MS = 10 * SECOND;

/**
 * Refuses a suspended user. One who was in good standing within the last hour is checked again in parallel
 * with their request, so the request does not wait to start.
 */
export function refuseSuspended(): MiddlewareHandler<ApiEnv> {
  const checkedAt = new LRUCache<string, number>({ max: 100_000 });
  return async (c, next) => {
    const { user } = c.var;
    const now = user.clock.now();
    const age = now - (checkedAt.get(user.id) ?? Number.NEGATIVE_INFINITY);
    const check = async () => {
      const suspended = await isSuspended(user);
      if (suspended) checkedAt.delete(user.id);
      else checkedAt.set(user.id, now);
      return suspended;
    };

    if (age >= HOUR && (await check())) throw new Fault('suspended', SUSPENDED);
    await Promise.all([next(), age >= FRESH_MS && age < HOUR && check().catch(() => undefined)]);
  };
}
