import { z } from 'zod';
import { put, recordType, unchanged } from '../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../platform/records.ts';
import type { UserScope } from '../platform/user-scope.ts';

const TimeOfDay = z.string().regex(/^([01]\d|2[0-3]):[0-5]\d$/, 'must be a 24-hour time such as 20:00');

export const Profile = z.object({
  timezone: z.string(),
  quietHours: z.strictObject({ start: TimeOfDay, end: TimeOfDay }).nullable(),
  dailyBudgetUsd: z.number().min(0).max(10_000),
});
export type Profile = z.infer<typeof Profile>;

const ProfileRecord = recordType('profile', Profile);
const KEY = 'profile';
const DEFAULTS: Profile = { timezone: 'UTC', quietHours: null, dailyBudgetUsd: 10 };

export async function readProfile(user: UserScope): Promise<Profile> {
  return (await user.records.get(ProfileRecord, KEY))?.value ?? DEFAULTS;
}

export function updateProfile(user: UserScope, changes: Partial<Profile>): Promise<Profile> {
  return untilUncontended(async () => {
    const stored = await user.records.get(ProfileRecord, KEY);
    const profile = { ...(stored?.value ?? DEFAULTS), ...changes };
    const result = await user.records.commit([
      put(ProfileRecord, KEY, profile, { expect: unchanged(stored) }),
    ]);
    return result.ok ? profile : CONTENDED;
  });
}
