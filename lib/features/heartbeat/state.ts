import { z } from 'zod';
import { NEAR_ENOUGH_MS } from '../../core/runs/lapses.ts';
import { ownedBy } from '../../core/workspace/owned-by.ts';
import { BOOKKEEPING } from '../../platform/record-policies.ts';
import { recordType, type Stored } from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { hasClockTime, type Item } from './items.ts';
import { Entry } from './meaning.ts';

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
  /** It is a one-off with no box to tick, and is finished. */
  done: z.boolean().optional(),
  /** When the owner last corrected it. */
  changedAt: z.number().optional(),
  /** When a beat wrote it, if one did. */
  beatWroteAt: z.number().optional(),
  /** A beat added it to the file, and did not just rewrite a line that was there. */
  addedByBeat: z.boolean().optional(),
});
export type ItemState = z.infer<typeof ItemState>;

/** An item that a running beat has taken. */
const Taken = z.object({
  id: z.string(),
  parts: z.array(z.string()),
  /** What its `lastAt` will be. That is its own clock time if it shares a beat that is a little early. */
  at: z.number(),
  /** How it comes to an end. A tick that is `in_doubt` is undone if the box proves to recur. */
  ends: z.enum(['never', 'when_settled', 'when_ticked', 'in_doubt']),
});
export type Taken = z.infer<typeof Taken>;

/** What the owner has been told of how the file was read. */
const Told = z.object({
  /** The keys of the unread lines. */
  unread: z.array(z.string()).default([]),
  unreadAgainAt: z.number().default(0),
  /** The ids of the items with a proposal. */
  proposals: z.array(z.string()).default([]),
  proposalsAgainAt: z.number().default(0),
  /** A plan of up to this many beats needs no new notice. */
  beats: z.number().default(0),
});

const Times = z.array(z.number()).default([]);

export const Heartbeat = z.object({
  ...HeartbeatSettings.shape,
  /** The state of each part of the items that HEARTBEAT.md has now, by id. */
  items: z.record(z.string(), ItemState),
  /** The red tasks that a beat has been told of. */
  toldOf: z.array(z.string()),
  followUps: z.object({ date: z.string(), count: z.number() }),
  /** The time of the last message from the user that the items' back-off has taken into account. */
  activeAt: z.number(),
  running: z
    .object({ runId: z.string(), reasons: z.array(Reason), items: z.array(Taken).optional() })
    .nullable(),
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
  /** The last beat changed a file. */
  lastBeatEdited: z.boolean().default(false),
  corrections: z.array(Entry).default([]),
  /** The beats of a day that the owner has confirmed. */
  confirmedBeats: z.number().default(0),
  /** When each beat of the last 24 hours that counts against the limit began. */
  spent: z.object({ exact: Times, kept: Times, paced: Times }).prefault({}),
  /** The ids of the boxes that were ticked before they were read. */
  ticksInDoubt: z.array(z.string()).default([]),
  /** Since when items have been waiting for a reading. */
  waitingSince: z.number().nullable().default(null),
  told: Told.prefault({}),
});
export type Heartbeat = z.infer<typeof Heartbeat>;

export const HeartbeatRecord = recordType('heartbeat', Heartbeat, BOOKKEEPING);
export const heartbeatKey = (agent: string) => `${ownedBy(agent)}heartbeat`;

const NEW = Heartbeat.parse({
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
});

export async function readHeartbeat(
  user: UserScope,
  agent: string,
): Promise<{ state: Heartbeat; stored: Stored<Heartbeat> | undefined }> {
  const stored = await user.records.get(HeartbeatRecord, heartbeatKey(agent));
  return { state: stored?.value ?? NEW, stored };
}

/** An item's state, from those of its parts. A new part makes the item new again, but does not repeat its last turn. */
export function stateOf({ parts }: Item, { items }: Heartbeat, now: number): ItemState {
  const states = parts.map((id): ItemState => items[id] ?? { since: now, lastAt: null, line: 0, silent: 0 });
  const latest = (field: 'since' | 'lastAt' | 'changedAt' | 'beatWroteAt') => {
    const times = states.flatMap((state) => state[field] ?? []);
    return times.length > 0 ? Math.max(...times) : undefined;
  };
  return {
    since: latest('since') ?? now,
    lastAt: latest('lastAt') ?? null,
    line: states[0]?.line ?? 0,
    silent: Math.min(...states.map(({ silent }) => silent)),
    done: states.every(({ done }) => done),
    changedAt: latest('changedAt'),
    beatWroteAt: latest('beatWroteAt'),
  };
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
      (lastAt - now <= NEAR_ENOUGH_MS && items.some((one) => one.parts.includes(id) && hasClockTime(one)));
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

/** When the user last wrote to the agent. */
export const ActivityRecord = recordType('activity', z.number(), BOOKKEEPING);
export const activityKey = (agent: string) => `${ownedBy(agent)}activity`;
