import { z } from 'zod';
import { BOOKKEEPING } from '../../platform/record-policies.ts';
import { put, recordType, remove } from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';

/** Only the operator suspends an account. The suspension outlives the account. */
export const SuspensionRecord = recordType('suspension', z.object({ since: z.number() }), {
  ...BOOKKEEPING,
  restore: 'leave',
});

export const SUSPENSION_KEY = 'suspension';

export const SUSPENDED = 'The operator has suspended this account.';

export async function isSuspended(user: UserScope): Promise<boolean> {
  return Boolean(await user.records.get(SuspensionRecord, SUSPENSION_KEY));
}

export async function setSuspended(user: UserScope, suspended: boolean, expiresAt?: number): Promise<void> {
  const since = user.clock.now();
  await user.records.commit([
    suspended ? put(SuspensionRecord, SUSPENSION_KEY, { since }, { expiresAt }) : remove(SUSPENSION_KEY),
  ]);
}
