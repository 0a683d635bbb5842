import { z } from 'zod';
import { putJob, quickJobType } from '../../core/runs/job.ts';
import { NEAR_ENOUGH_MS } from '../../core/runs/lapses.ts';
import { ownedBy } from '../../core/workspace/owned-by.ts';
import { MINUTE } from '../../platform/clock.ts';
import { BOOKKEEPING } from '../../platform/record-policies.ts';
import { put, recordType, type Stored, type Write } from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import type { Item } from './items.ts';

export const HeartbeatSettings = z.strictObject({
  enabled: z.boolean(),
  everyMinutes: z.number().int().min(5).max(1440),
  /** The most follow-ups on commitments in one day. With 0 there are none. */
  maxPerDay: z.number().int().min(0).max(20),
});

/** Why a beat runs. `id` is that of an item, a commitment or a signal, or a task's id with its kind of finding. */
export const Reason = z.object({ kind: z.enum(['item', 'commitment', 'task', 'signal']), id: z.string() });
export type Reason = z.infer<typeof Reason>;

export const Skip = z.enum(['switched_off', 'nothing_pending', 'not_due', 'dormant', 'model_failing']);

const ItemState = z.object({
  /** When the item was first seen. */
  since: z.number(),
  lastAt: z.number().nullable(),
  line: z.number(),
  /** How many beats in a row have had nothing to say about the item. */
  silent: z.number(),
});
export type ItemState = z.infer<typeof ItemState>;

export const Heartbeat = z.object({
  ...HeartbeatSettings.shape,
  /** The state of each item that HEARTBEAT.md has now, by id. */
  items: z.record(z.string(), ItemState),
  /** The red tasks that a beat has been told of. */
  toldOf: z.array(z.string()),
  followUps: z.object({ date: z.string(), count: z.number() }),
  /** The time of the last message from the user that the items' back-off has taken into account. */
  activeAt: z.number(),
  running: z.object({ runId: z.string(), reasons: z.array(Reason) }).nullable(),
  failures: z.number(),
  /** True if the model's key or account was refused. No beat is tried until the user writes again. */
  stopped: z.boolean(),
  /** When the last beat for signals began. */
  signalsAt: z.number(),
  lastBeat: z
    .object({
      at: z.number(),
      runId: z.string(),
      reasons: z.array(Reason),
      outcome: z.enum(['running', 'silent', 'acted', 'failed']),
    })
    .nullable(),
  /** The last look for a reason to beat, and why it started no beat, if it started none. */
  lastLook: z.object({ at: z.number(), skipped: Skip.nullable() }).nullable(),
  nextBeatAt: z.number().nullable(),
});
export type Heartbeat = z.infer<typeof Heartbeat>;

export const HeartbeatRecord = recordType('heartbeat', Heartbeat, BOOKKEEPING);
export const heartbeatKey = (agent: string) => `${ownedBy(agent)}heartbeat`;

const NEW: Heartbeat = {
  enabled: true,
  everyMinutes: 30,
  maxPerDay: 3,
  items: {},
  toldOf: [],
  followUps: { date: '', count: 0 },
  activeAt: 0,
  running: null,
  failures: 0,
  stopped: false,
  signalsAt: 0,
  lastBeat: null,
  lastLook: null,
  nextBeatAt: null,
};

export async function readHeartbeat(
  user: UserScope,
  agent: string,
): Promise<{ state: Heartbeat; stored: Stored<Heartbeat> | undefined }> {
  const stored = await user.records.get(HeartbeatRecord, heartbeatKey(agent));
  return { state: stored?.value ?? NEW, stored };
}

/**
 * Moves back to now any future time that a fast clock has left in the state. An item that ran a little before
 * its clock time keeps its `lastAt`.
 */
export function withoutFuture(state: Heartbeat, items: Item[], now: number): Heartbeat {
  const past = (at: number) => Math.min(at, now);
  const known = Object.entries(state.items).map(([id, item]): [string, ItemState] => {
    const { since, lastAt } = item;
    const isKept =
      lastAt === null ||
      lastAt <= now ||
      (lastAt - now <= NEAR_ENOUGH_MS && items.some((one) => one.id === id && one.cadence?.kind === 'clock'));
    return [id, { ...item, since: past(since), lastAt: isKept ? lastAt : now }];
  });
  return {
    ...state,
    items: Object.fromEntries(known),
    activeAt: past(state.activeAt),
    signalsAt: past(state.signalsAt),
    lastBeat: state.lastBeat && { ...state.lastBeat, at: past(state.lastBeat.at) },
  };
}

/**
 * The job that looks for a reason to beat. It exists only while a beat may come. `now` is set for a beat that
 * the owner has asked for.
 */
export const LookRecord = quickJobType(
  'beat',
  z.object({ agent: z.string(), now: z.boolean().optional() }),
  BOOKKEEPING,
);
const lookKey = (agent: string) => `${ownedBy(agent)}beat`;

/** Schedules a look for a reason to beat. The look itself calls no model. */
export function callHeartbeat(user: UserScope, agent: string, now?: boolean): Write {
  return putJob(user, LookRecord, lookKey(agent), { agent, now });
}

/** Like `callHeartbeat`, but a minute from now, so that a run of turns costs one look. */
export function callHeartbeatSoon(user: UserScope, agent: string): Write {
  return put(LookRecord, lookKey(agent), { agent }, { dueAt: user.clock.now() + MINUTE });
}

/** When the user last wrote to the agent. */
export const ActivityRecord = recordType('activity', z.number(), BOOKKEEPING);
export const activityKey = (agent: string) => `${ownedBy(agent)}activity`;
