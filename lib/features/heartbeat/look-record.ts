import { z } from 'zod';
import { putJob, quickJobType } from '../../core/runs/job.ts';
import { ownedBy } from '../../core/workspace/owned-by.ts';
import { MINUTE } from '../../platform/clock.ts';
import { BOOKKEEPING } from '../../platform/record-policies.ts';
import { check, put, unchanged, type Write } from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';

/**
 * The job that looks for a reason to beat. It exists only while a beat may come. `now` is set for a beat that
 * the owner has asked for.
 */
export const LookRecord = quickJobType(
  'beat',
  z.object({ agent: z.string(), now: z.boolean().optional() }),
  BOOKKEEPING,
);
const lookKey = (agent: string) => `${ownedBy(agent)}beat`;

/** Schedules a look for a reason to beat. The look itself calls no model. */
export function callHeartbeat(user: UserScope, agent: string, now?: boolean): Write {
  return putJob(user, LookRecord, lookKey(agent), { agent, now });
}

/** Like `callHeartbeat`, but leaves in place a beat that the owner has asked for. */
export async function callHeartbeatIfIdle(user: UserScope, agent: string): Promise<Write> {
  const look = await user.records.get(LookRecord, lookKey(agent));
  return look?.value.now ? check(look.key, unchanged(look)) : callHeartbeat(user, agent);
}

/** Like `callHeartbeat`, but a minute from now, so that a run of turns costs one look. */
export function callHeartbeatSoon(user: UserScope, agent: string): Write {
  return put(LookRecord, lookKey(agent), { agent }, { dueAt: user.clock.now() + MINUTE });
}
