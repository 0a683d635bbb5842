import { whileFree } from '../../core/accounts/agents.ts';
import { readProfile } from '../../core/accounts/profile.ts';
import { revokingFor } from '../../core/gate/grants.ts';
import { putStop } from '../../core/runs/cancel.ts';
import { MAIN_SESSION } from '../../core/runs/sessions.ts';
import { leastTrusted } from '../../core/workspace/labels.ts';
import { HOUR, MINUTE } from '../../platform/clock.ts';
import { Fault } from '../../platform/fault.ts';
import { remove, type Stored, unchanged, type Write } from '../../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../../platform/records.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { keepingGrants } from './allowing.ts';
import { payloadOf, runOptionsOf, type ScheduleFields } from './fields.ts';
import {
  hasMoved,
  isSpent,
  labelled,
  labelsOf,
  nameFor,
  type Occurrence,
  type Schedule,
  spentOf,
} from './schedule.ts';
import { notesKey } from './series-notes.ts';
import { disarm, findSchedule, liveSchedules, requireSchedule, saving } from './store.ts';
import { nextOccurrence, readTiming, type Timing } from './timing.ts';
import { assertWatchFits } from './watch-input.ts';
import { resettingWatch } from './watch-records.ts';

const MAX_SCHEDULES = 500;

export interface Draft {
  schedule: Schedule;
  writes: Write[];
  /** The occurrences that `writes` adds to the schedule's history. */
  history?: Occurrence[];
}

export type Origin = Pick<Schedule, 'id' | 'agent' | 'session' | 'trust' | 'links' | 'createdBy'>;

/** The label of whoever writes a schedule's text, and the links in it that they had no hand in. */
export type Writer = Pick<Schedule, 'trust' | 'links'>;

export async function draftNew(user: UserScope, fields: ScheduleFields, origin: Origin): Promise<Draft> {
  const [{ timezone: zone }] = await Promise.all([readProfile(user), assertRoom(user, origin.agent)]);
  const schedule = newSchedule(fields, origin, { zone, now: user.clock.now() });
  return { schedule, writes: await saving(user, schedule, undefined) };
}

export function newSchedule(
  fields: ScheduleFields,
  origin: Origin,
  { zone, now }: { zone: string; now: number },
): Schedule {
  if (!fields.schedule) throw new Fault('invalid_request', 'schedule: say when it is to run.');
  return buildSchedule(fields, origin, { timing: readTiming(fields.schedule, now, zone), zone, now });
}

export function buildSchedule(
  fields: ScheduleFields,
  origin: Origin,
  { timing, zone, now: createdAt }: { timing: Timing; zone: string; now: number },
): Schedule {
  const payload = payloadOf(fields);
  if (!payload)
    throw new Fault(
      'invalid_request',
      'Give a message, which is a prompt for a run, or a reminder, which is sent as it is.',
    );

  const { name = nameFor(payload.text), enabled = true, session = origin.session, lateMinutes } = fields;
  const schedule = {
    ...origin,
    ...payload,
    ...runOptionsOf(payload.kind, fields),
    ...{ name, enabled, session, timing, zone, createdAt },
    lateMs: lateMinutes ? lateMinutes * MINUTE : HOUR,
    nextRunAt: enabled ? (nextOccurrence(timing, createdAt, zone) ?? null) : null,
    ...{ active: null, lastRunAt: null, failures: 0, restUntil: null, occurrences: 0 },
  };
  assertWatchFits(schedule);
  return schedule;
}

export async function draftChange(
  user: UserScope,
  stored: Stored<Schedule>,
  fields: ScheduleFields,
  writer: Writer,
): Promise<Draft> {
  const before = stored.value;
  const { timezone: zone } = await readProfile(user);
  const now = user.clock.now();
  const { name = before.name, enabled = before.enabled, session = before.session, lateMinutes } = fields;
  const timing = fields.schedule ? readTiming(fields.schedule, now, zone) : before.timing;
  // Unless the timing, the zone or `enabled` has changed, the armed occurrence stays, though it may be due now.
  const rearm = fields.schedule !== undefined || enabled !== before.enabled || hasMoved(before, zone);
  const nextRunAt = !enabled ? null : rearm ? (nextOccurrence(timing, now, zone) ?? null) : before.nextRunAt;
  if (enabled && !before.enabled && nextRunAt === null)
    throw new Fault('invalid_request', 'enabled: its time has passed. Give a new schedule.');

  const schedule: Schedule = {
    ...before,
    ...payloadOf(fields),
    ...runOptionsOf((payloadOf(fields) ?? before).kind, fields, before),
    ...{ name, enabled, session, timing, zone, nextRunAt },
    lateMs: lateMinutes ? lateMinutes * MINUTE : before.lateMs,
    ...relabelled(before, { ...before, ...payloadOf(fields), name }, writer, fields),
    ...(Object.keys(fields).length > 0 && { failures: 0, restUntil: null }),
  };
  assertWatchFits(schedule);
  if (stored.key.startsWith(spentOf(before.agent)) && !isSpent(schedule))
    await assertRoom(user, before.agent);
  return { schedule, writes: await saving(user, schedule, stored) };
}

/**
 * A name or a text has the label of whoever last wrote it. When and whether an instruction runs is part of the
 * instruction, so any change by a tainted writer labels it. So is its watch, which keeps the label until it too is
 * written anew.
 */
function relabelled(
  before: Schedule,
  after: Schedule,
  { trust, links }: Writer,
  { watch }: ScheduleFields,
): Partial<Schedule> {
  const old = labelsOf(before);
  const name = after.name === before.name ? old.name : trust;
  const keepsWatch = before.watch !== undefined && watch === undefined && after.kind === 'message';
  if (after.text !== before.text && !keepsWatch) return { ...labelled({ name, text: trust }), links };
  return labelled({ name, text: after.kind === 'message' ? leastTrusted([old.text, trust]) : old.text });
}

/** A change that the owner makes themselves, and not through the model. */
export async function draftOwnChange(
  user: UserScope,
  stored: Stored<Schedule>,
  fields: ScheduleFields,
): Promise<Draft> {
  const { schedule, writes } = await draftChange(user, stored, fields, { trust: 'trusted' });
  return { schedule, writes: [...writes, ...(await keepingGrants(user, stored.value, schedule))] };
}

/** Commits a schedule that the owner has made. A second try with the same id returns the first try's schedule. */
export function createSchedule(
  user: UserScope,
  agent: string,
  id: string,
  fields: ScheduleFields,
): Promise<Schedule> {
  return untilUncontended(async () => {
    const earlier = await findSchedule(user, agent, id);
    if (earlier && earlier.value.text !== (fields.message ?? fields.reminder))
      throw new Fault('idempotency_key_reused', 'This Idempotency-Key was used for a different schedule.');
    if (earlier) return earlier.value;
    const origin: Origin = { id, agent, session: MAIN_SESSION, trust: 'trusted', createdBy: null };
    const { schedule, writes } = await draftNew(user, fields, origin);
    return (await user.records.commit(writes)).ok ? schedule : CONTENDED;
  });
}

/** Commits a change to a schedule as it then stands. */
export function changeSchedule(
  user: UserScope,
  agent: string,
  word: string,
  draft: (stored: Stored<Schedule>) => Promise<Draft>,
): Promise<Schedule> {
  return untilUncontended(async () => {
    const stored = await requireSchedule(user, agent, word);
    const { schedule, writes } = await draft(stored);
    if (!(await user.records.commit(writes)).ok) return CONTENDED;
    if (schedule.nextRunAt !== stored.value.nextRunAt) await disarm(user, stored);
    return schedule;
  });
}

export async function draftRemoval(user: UserScope, stored: Stored<Schedule>): Promise<Draft> {
  const { agent, id, active } = stored.value;
  const writes = [
    await whileFree(user, agent),
    remove(stored.key, unchanged(stored)),
    remove(notesKey(stored.value)),
    ...resettingWatch(user, stored.value, undefined),
    ...(await revokingFor(user, agent, id)),
    ...(active ? [putStop(user, agent, active.runId)] : []),
  ];
  return { schedule: { ...stored.value, nextRunAt: null }, writes };
}

export async function assertRoom(user: UserScope, agent: string): Promise<void> {
  if ((await liveSchedules(user, agent)).length >= MAX_SCHEDULES)
    throw new Fault('limit_reached', `An agent can have ${MAX_SCHEDULES} schedules. Remove one first.`);
}
