import { z } from 'zod';
import { DAY, HOUR } from '../platform/clock.ts';
import { put, recordType, type Write } from '../platform/record-type.ts';
import type { UserScope } from '../platform/user-scope.ts';
import { ownedBy } from '../workspace/owned-by.ts';

const KEPT_MS = 30 * DAY;

/** What a fast clock had done no earlier than this counts as done, and is not done again at the right time. */
export const NEAR_ENOUGH_MS = 12 * HOUR;

/**
 * Says that an agent has given something up as too late. That leaves no row in the due index, so this one
 * stands in for it, in case it was the clock that was wrong.
 */
export const LapseRecord = recordType('lapse', z.object({ agent: z.string() }));

export function putLapse(user: UserScope, agent: string): Write {
  return put(LapseRecord, `${ownedBy(agent)}lapse`, { agent }, { dueAt: user.clock.now() + KEPT_MS });
}
