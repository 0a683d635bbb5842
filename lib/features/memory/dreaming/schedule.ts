import { z } from 'zod';
import { nextLocalTime } from '../../../core/accounts/local-time.ts';
import { readProfile } from '../../../core/accounts/profile.ts';
import type { JobContext } from '../../../core/runs/job.ts';
import { isIndexed } from '../../../core/workspace/change-log.ts';
import { ownedBy } from '../../../core/workspace/owned-by.ts';
import { BOOKKEEPING } from '../../../platform/record-policies.ts';
import { put, recordType, type Write } from '../../../platform/record-type.ts';
import type { UserScope } from '../../../platform/user-scope.ts';
import { dateInPath } from '../dates.ts';
import { switchesOf } from '../switches.ts';

const DREAM_TIME = '03:00';

/**
 * The job for an agent's next dream. `timezone` is the zone in which its due time was worked out, or null for a
 * dream that the owner asked for.
 */
export const DreamingRecord = recordType(
  'dreaming',
  z.object({ agent: z.string(), timezone: z.string().nullable() }),
  BOOKKEEPING,
);

const dreamingKey = (agent: string) => `${ownedBy(agent)}dreaming`;

/** Whether dreams read this file. They read no file that they write, so one dream cannot set off another. */
export function feedsDreams(path: string): boolean {
  return path.startsWith('memory/') && dateInPath(path) !== undefined && !/dream/i.test(path);
}

export function dreamTonight(user: UserScope, agent: string, timezone: string): Write {
  return put(
    DreamingRecord,
    dreamingKey(agent),
    { agent, timezone },
    { dueAt: nextLocalTime(user.clock.now(), timezone, DREAM_TIME) },
  );
}

/** An agent with no new note has no dream waiting, and costs nothing at night. */
export async function armDream({ user, agent, record }: JobContext, changed: string[]): Promise<void> {
  if (!switchesOf(record.value).dreaming || !changed.filter(isIndexed).some(feedsDreams)) return;
  const [armed, { timezone }] = await Promise.all([
    user.records.get(DreamingRecord, dreamingKey(agent)),
    readProfile(user),
  ]);
  if (!armed) await user.records.commit([dreamTonight(user, agent, timezone)]);
}

export async function dreamNow(user: UserScope, agent: string): Promise<void> {
  const key = dreamingKey(agent);
  await user.records.commit([
    put(DreamingRecord, key, { agent, timezone: null }, { dueAt: user.clock.now() }),
  ]);
  await user.ring({ agent, key });
}
