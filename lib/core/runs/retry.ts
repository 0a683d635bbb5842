import { z } from 'zod';
import { BOOKKEEPING } from '../../platform/record-policies.ts';
import { put, recordType, remove, unchanged, type Write } from '../../platform/record-type.ts';
import { type DueHandler, whenDue } from '../../platform/sweep.ts';
import { keys, type SessionRef } from './keys.ts';

/** Rings a session when its turn has waited long enough to call the model again. */
export const RetryRecord = recordType(
  'retry',
  z.object({ agent: z.string(), session: z.string() }),
  BOOKKEEPING,
);

export function putRetry(ref: SessionRef, dueAt: number): Write {
  return put(RetryRecord, keys.retry(ref), ref, { dueAt });
}

export const ringForRetry: DueHandler = whenDue(RetryRecord, async (user, retry) => {
  await user.ring(retry.value);
  await user.records.commit([remove(retry.key, unchanged(retry))]);
});
