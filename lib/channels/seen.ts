import { z } from 'zod';
import { DAY } from '../platform/clock.ts';
import { derivedId } from '../platform/ids.ts';
import { BOOKKEEPING } from '../platform/record-policies.ts';
import { put, recordType, type Write } from '../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../platform/records.ts';
import type { UserScope } from '../platform/user-scope.ts';

/** No service repeats a delivery for this long, and no webhook takes a signature that is this old. */
const KEPT_MS = 3 * DAY;

export const SeenRecord = recordType('link-seen', z.null(), BOOKKEEPING);

/** Commits what a delivery calls for, unless that has been done before. `id` identifies the delivery. */
export async function once(
  user: UserScope,
  id: (string | number)[],
  writesFor: () => Promise<Write[]>,
): Promise<void> {
  const key = `link-seen/${derivedId(...id)}`;
  await untilUncontended(async () => {
    if (await user.records.get(SeenRecord, key)) return true;
    const seen = put(SeenRecord, key, null, { expect: 'absent', expiresAt: user.clock.now() + KEPT_MS });
    return (await user.records.commit([seen, ...(await writesFor())])).ok || CONTENDED;
  });
}
