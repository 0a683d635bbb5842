import { type Agent, findAgent, isHeld } from '../accounts/agents.ts';
import type { Model } from '../model/model.ts';
import { HOUR } from '../platform/clock.ts';
import { isFault, isOutage } from '../platform/fault.ts';
import { errorFields } from '../platform/log.ts';
import { type JobRing, MAX_HOPS, type Platform, type Shift } from '../platform/platform.ts';
import type { RecordType, Stored } from '../platform/record-type.ts';
import { put, remove, unchanged } from '../platform/record-type.ts';
import { type DueHandler, whenDue } from '../platform/sweep.ts';
import { type UserScope, userScope } from '../platform/user-scope.ts';
import { Workspace } from '../workspace/workspace.ts';
import type { Settings } from './settings.ts';

export interface JobContext extends Shift {
  user: UserScope;
  agent: string;
  /** As it was when the job began. A commit that must not cross a forget checks that it is unchanged. */
  record: Stored<Agent>;
  workspace: Workspace;
  settings: Settings;
  model: Model;
}

/** Work that is too slow for the sweep. When its record falls due, the sweep rings a background worker. */
export interface Job {
  due: DueHandler;
  run(context: JobContext, key: string): Promise<'more' | undefined>;
}

/**
 * An agent's jobs run one at a time, and not while it is held. A job may be run again or early, and its
 * record keeps falling due until it removes that. It returns `more` to be rung again at once.
 */
export function defineJob<T extends { agent: string }>(
  type: RecordType<T>,
  run: (context: JobContext, record: Stored<T>) => Promise<'more' | undefined>,
  { whileHeld = false, onRestart = false, afterFailureMs = 6 * HOUR } = {},
): Job {
  return {
    due: whenDue(type, (user, { key, value }) => user.ring({ agent: value.agent, key, hops: 0 }), {
      onRestart,
    }),
    async run(context, key) {
      const { user, record: agent } = context;
      const record = await user.records.get(type, key);
      if (!record || (isHeld(agent.value) && !whileHeld)) return undefined;
      try {
        return await run(context, record);
      } catch (error) {
        if (isOutage(error)) throw error;
        if (isFault(error, 'forgetting')) return undefined;
        // Trying again at once would fail in the same way.
        user.log('error', 'job.failed', { key, ...errorFields(error) });
        const later = { expect: unchanged(record), dueAt: user.clock.now() + afterFailureMs };
        return void (await user.records.commit([put(type, key, record.value, later)]));
      }
    },
  };
}

export async function runJob(
  platform: Platform,
  { jobs, model, settings }: { jobs: Job[]; model: Model; settings: Settings },
  { user: id, agent, key, hops }: JobRing,
  shift: Shift,
): Promise<void> {
  const user = userScope(platform, id);
  const [record, type] = await Promise.all([findAgent(user, agent), user.records.typeAt(key)]);
  const job = jobs.find(({ due }) => due.type === type);
  // A job that was under way when its agent was deleted may have left this behind.
  if (job && !record) await user.records.commit([remove(key)]);
  if (!job || !record || record.value.deleting) return;
  const context = { ...shift, user, agent, record, workspace: new Workspace(user, agent), settings, model };
  if ((await job.run(context, key)) !== 'more') return;
  // Only Lambda counts hops, and a single process has no other worker to leave the work to.
  if (hops < MAX_HOPS || platform.exclusive) await user.ring({ agent, key, hops: hops + 1 });
}
