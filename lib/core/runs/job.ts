import type { Model } from '../../model/model.ts';
import { HOUR, MINUTE, withDeadline } from '../../platform/clock.ts';
import { isFault, isOutage } from '../../platform/fault.ts';
import { errorFields } from '../../platform/log.ts';
import {
  type JobRing,
  NO_AGENT,
  type Platform,
  QUICK,
  type WorkerDeadline,
} from '../../platform/platform.ts';
import {
  put,
  type RecordType,
  recordType,
  remove,
  type Stored,
  unchanged,
  type Write,
} from '../../platform/record-type.ts';
import { type DueHandler, whenDue } from '../../platform/sweep.ts';
import { type UserScope, userScope } from '../../platform/user-scope.ts';
import { type Agent, findAgent, isHeld } from '../accounts/agents.ts';
import { readPlan } from '../accounts/plans.ts';
import { Workspace } from '../workspace/workspace.ts';
import type { Behaviour } from './behaviour.ts';
import type { Meter } from './meter.ts';
import { onPlan, type Settings } from './settings.ts';
import type { Gate } from './tool.ts';

/** A job's time limit, which must be under the indexer's lease. A job with more to do is run again. */
export const MAX_JOB_MS = 5 * MINUTE;

export interface JobContext {
  /** Aborts when the job must stop. */
  signal: AbortSignal;
  user: UserScope;
  agent: string;
  /** The agent's record when the job began. A commit that must not cross a forget checks that it is unchanged. */
  record: Stored<Agent>;
  workspace: Workspace;
  settings: Settings;
  model: Model;
  features: Behaviour[];
  gate: Gate;
}

/** A job with a lane runs beside the others, a forget among them. So each of its commits must check the agent. */
export interface JobType<T> extends RecordType<T> {
  lane?: string;
}

export function quickJobType<T>(...declaration: Parameters<typeof recordType<T>>): JobType<T> {
  return { ...recordType(...declaration), lane: QUICK };
}

/** Returns a write that starts a job as soon as it is committed. */
export function putJob<T extends { agent: string }>(
  user: UserScope,
  type: JobType<T>,
  key: string,
  value: T,
): Write {
  const ring = { agent: value.agent, key, lane: type.lane };
  return put(type, key, value, { dueAt: user.clock.now() + MINUTE, ring });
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
  type: JobType<T>,
  run: (context: JobContext, record: Stored<T>) => Promise<'more' | undefined>,
  { whileHeld = false, onRestart = false, afterFailureMs = 6 * HOUR } = {},
): Job {
  return {
    due: whenDue(type, (user, { key, value }) => user.ring({ agent: value.agent, key, lane: type.lane }), {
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

/** A job that belongs to no agent, and so goes on when there is none. Its rings name `NO_AGENT`. */
export interface UserJob {
  due: DueHandler;
  run(user: UserScope, key: string, signal: AbortSignal): Promise<void>;
}

export function defineUserJob<T>(
  type: JobType<T>,
  run: (user: UserScope, record: Stored<T>, signal: AbortSignal) => Promise<void>,
): UserJob {
  return {
    due: whenDue(type, (user, { key }) => user.ring({ agent: NO_AGENT, key, lane: type.lane })),
    async run(user, key, signal) {
      const record = await user.records.get(type, key);
      if (record) await run(user, record, signal);
    },
  };
}

export async function runUserJob(
  platform: Platform,
  jobs: UserJob[],
  { user: id, hops, key }: JobRing,
  deadline: WorkerDeadline,
): Promise<void> {
  const user = userScope(platform, id, hops + 1);
  const type = await user.records.typeAt(key);
  const job = jobs.find(({ due }) => due.type === type);
  if (job) await withDeadline(deadline.signal, MAX_JOB_MS, (signal) => job.run(user, key, signal));
}

export async function runJob(
  platform: Platform,
  runtime: Pick<JobContext, 'features' | 'settings' | 'gate'> & { jobs: Job[]; meter: Meter },
  { user: id, hops, ...ring }: JobRing,
  deadline: WorkerDeadline,
): Promise<void> {
  const { agent, key } = ring;
  const user = userScope(platform, id, hops + 1);
  const [record, type] = await Promise.all([findAgent(user, agent), user.records.typeAt(key)]);
  const job = runtime.jobs.find(({ due }) => due.type === type);
  // A job that was under way when its agent was deleted may have left this behind.
  if (job && !record) await user.records.commit([remove(key)]);
  if (!job || !record || record.value.deleting) return;

  const context = {
    features: runtime.features,
    settings: onPlan(runtime.settings, await readPlan(user, runtime.settings.plans)),
    gate: runtime.gate,
    model: runtime.meter({ user, agent, kind: 'job', background: true }).model,
    user,
    agent,
    record,
    workspace: new Workspace(user, agent),
  };
  const more = await withDeadline(deadline.signal, MAX_JOB_MS, (signal) =>
    job.run({ ...context, signal }, key),
  );
  if (more) await user.ring(ring);
}
