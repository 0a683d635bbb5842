import { z } from 'zod';
import { MINUTE } from '../../platform/clock.ts';
import { BOOKKEEPING } from '../../platform/record-policies.ts';
import { put, recordType, remove, type Stored, unchanged, type Write } from '../../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../../platform/records.ts';
import { type DueHandler, whenDue } from '../../platform/sweep.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { listAgents } from '../accounts/agents.ts';
import { TimeZone } from '../accounts/local-time.ts';
import { draftProfile, Language, Profile, readProfile } from '../accounts/profile.ts';
import type { Behaviour } from '../runs/behaviour.ts';

export const ProfileChanges = z
  .strictObject({ ...Profile.shape, timezone: TimeZone, language: Language.nullable() })
  .partial();

/** This record stays due until all that was timed by the old settings has been timed again. */
export const RetimeRecord = recordType('retime', z.object({}), BOOKKEEPING);
const KEY = 'retime';

export async function draftChanges(
  { user, features }: { user: UserScope; features: Behaviour[] },
  changes: Partial<Profile>,
  dueAt = user.clock.now(),
): Promise<{ profile: Profile; writes: Write[] }> {
  const { profile, write } = await draftProfile(user, changes);
  const added = await Promise.all(
    features.map(async (feature) => (await feature.onProfileChange?.(user, profile)) ?? []),
  );
  return { profile, writes: [write, put(RetimeRecord, KEY, {}, { dueAt }), ...added.flat()] };
}

export async function changeProfile(
  user: UserScope,
  features: Behaviour[],
  changes: Partial<Profile>,
): Promise<Profile> {
  const { profile, version } = await untilUncontended(async () => {
    const draft = await draftChanges({ user, features }, changes, user.clock.now() + MINUTE);
    const result = await user.records.commit(draft.writes);
    return result.ok ? { ...draft, ...result } : CONTENDED;
  });
  // The change is already stored. If retiming fails here, the sweep does it.
  await retime(user, features, { version }).catch(() => undefined);
  return profile;
}

export function finishRetiming(features: Behaviour[]): DueHandler {
  return whenDue(RetimeRecord, (user, record) => retime(user, features, record), { onRestart: true });
}

async function retime(
  user: UserScope,
  features: Behaviour[],
  record: Pick<Stored<unknown>, 'version'>,
): Promise<void> {
  const profile = await readProfile(user);
  for (const { id: agent } of await listAgents(user)) {
    const writes: Write[] = [];
    for (const feature of features)
      writes.push(...((await feature.onRetime?.({ user, agent }, profile)) ?? []));
    if (writes.length > 0) await user.records.commit(writes);
  }
  await user.records.commit([remove(KEY, unchanged(record))]);
}
