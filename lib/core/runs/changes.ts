import { QUICK } from '../../platform/platform.ts';
import { remove, unchanged, type Write } from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { ChangedRecord, changedKey } from '../workspace/change-log.ts';
import { defineJob, putJob } from './job.ts';

const Changed = { ...ChangedRecord, lane: QUICK };

/** Returns a write that makes the `onChange` hooks run once it is committed. Every write to a file does the same. */
export function putChanged(user: UserScope, agent: string): Write {
  return putJob(user, Changed, changedKey(agent), { agent });
}

export const changeJob = defineJob(
  Changed,
  async (context, record) => {
    await Promise.all(context.features.map((feature) => feature.onChange?.(context)));
    return void (await context.user.records.commit([remove(record.key, unchanged(record))]));
  },
  { onRestart: true },
);
