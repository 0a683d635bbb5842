import { findAgent } from '../../core/accounts/agents.ts';
import { instantOf, wallTime } from '../../core/accounts/local-time.ts';
import { readProfile } from '../../core/accounts/profile.ts';
import { putLapse } from '../../core/runs/lapses.ts';
import { DAY, HOUR, SECOND } from '../../platform/clock.ts';
import { Fault } from '../../platform/fault.ts';
import { wasPausedAt } from '../../platform/pausing.ts';
import { remove, type Stored } from '../../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../../platform/records.ts';
import { whenDue } from '../../platform/sweep.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { type Locale, wordsIn } from '../../text/words.ts';
import type { Draft } from './edit.ts';
import { notice, recorded, started, withLastRunSettled } from './occurrences.ts';
import { hasMoved, type Schedule, ScheduleRecord } from './schedule.ts';
import { rearm } from './setback.ts';
import { saving } from './store.ts';
import { nextOccurrence, nextOccurrences } from './timing.ts';
import { putCheck } from './watch-records.ts';

/** EventBridge Scheduler's clock and ours may differ by this much. */
const EARLY_MS = 2 * SECOND;

/** After a long outage, missed occurrences are counted only up to this many. */
const MAX_COUNTED = 1000;

/**
 * Fires a schedule, whether a timer or the sweep found it due. One transaction claims the occurrence, does what
 * it is for and names the next, so a second delivery finds nothing due, and a crash can neither end the series
 * nor fork it.
 */
export const fireSchedule = whenDue(ScheduleRecord, fire, { onSetback: rearm });

/** A reminder calls no model, so it is fired during the operator's pause too. */
export const fireReminder = whenDue(ScheduleRecord, fire, { takes: ({ kind }) => kind === 'reminder' });

function fire(user: UserScope, { key }: Stored<Schedule>): Promise<void> {
  return untilUncontended(async () => {
    const [stored, profile] = await Promise.all([user.records.get(ScheduleRecord, key), readProfile(user)]);
    const armed = stored?.value.nextRunAt ?? null;
    if (!stored || armed === null || armed > user.clock.now() + EARLY_MS) return undefined;
    if (!(await findAgent(user, stored.value.agent))) return void (await user.records.commit([remove(key)]));

    const { writes, history = [] } = await (hasMoved(stored.value, profile.timezone)
      ? draftMove(user, stored, profile.timezone)
      : draftFiring(user, stored, armed, profile));
    if (!(await user.records.commit(writes)).ok) return CONTENDED;
    // Only the delivery that claimed an occurrence reports it, because a metric counts these lines.
    const { agent, id: schedule } = stored.value;
    for (const { status, reason, count, at, scheduledAt } of history) {
      // A reminder has only been posted. The `delivery` lines say whether it reached anybody.
      const outcome = { status: status === 'delivered' ? 'posted' : status, why: reason ?? undefined };
      user.log('info', 'schedule.fired', { agent, schedule, ...outcome, count, lateMs: at - scheduledAt });
    }
    return undefined;
  });
}

async function draftFiring(
  user: UserScope,
  stored: Stored<Schedule>,
  armed: number,
  locale: Locale,
): Promise<Draft> {
  const zone = locale.timezone;
  const now = Math.max(armed, user.clock.now());
  let draft = await withLastRunSettled(user, stored.value);
  const { timing, active, restUntil } = draft.schedule;
  const { missed, latest } = occurrencesDue(draft.schedule, armed, now, zone);
  const why = missed > 0 && (await wasHeldByPause(user, stored.value, armed)) ? 'paused' : 'late';
  if (missed > 0)
    draft = recorded(user, draft, { status: 'missed', scheduledAt: armed, count: missed, reason: why });
  if (latest === undefined && timing.kind === 'at') {
    const { kind, name, agent } = draft.schedule;
    const code = why === 'paused' ? 'schedule_missed_in_pause' : 'schedule_missed';
    const late = wordsIn(locale).notice(code, { kind, name, at: new Date(armed) });
    draft.writes.push(notice(user, draft.schedule, late), putLapse(user, agent));
  }

  // If the clock was slow for a while, the series may have been armed again from before its last run.
  const hasRun = missed > 0 && latest === draft.schedule.lastRunAt;
  if (latest !== undefined && !hasRun) {
    const reason = active
      ? 'still_running'
      : restUntil !== null && latest < restUntil
        ? 'backing_off'
        : undefined;
    draft = reason
      ? recorded(user, draft, { status: 'missed', scheduledAt: latest, reason })
      : begun(user, draft, { scheduledAt: latest, manual: false }, zone);
  }

  const schedule = {
    ...draft.schedule,
    zone,
    lastRunAt: latest ?? draft.schedule.lastRunAt,
    nextRunAt: nextOccurrence(timing, now, zone) ?? null,
  };
  const saved = await saving(user, schedule, stored, { chain: true });
  return { ...draft, schedule, writes: [...draft.writes, ...saved] };
}

/** With a watch, an occurrence only queues a check, which starts the run if there is cause. */
function begun(
  user: UserScope,
  draft: Draft,
  when: { scheduledAt: number; manual: boolean },
  zone: string,
): Draft {
  if (!draft.schedule.watch) return started(user, draft, when, zone);
  const check = putCheck(user, draft.schedule, when.manual ? 'asked' : 'due', when.scheduledAt);
  return { ...draft, writes: [...draft.writes, check] };
}

/** Whether the operator's pause kept an occurrence from its time. It keeps no reminder. */
export async function wasHeldByPause(user: UserScope, { kind }: Schedule, at: number): Promise<boolean> {
  return kind === 'message' && wasPausedAt(user, at);
}

/** Of the occurrences from `armed` to now, only the latest is run, and only if it is not too late. */
function occurrencesDue(
  { timing, lateMs }: Schedule,
  armed: number,
  now: number,
  zone: string,
): { missed: number; latest: number | undefined } {
  let [count, last] = [1, armed];
  for (let next = nextOccurrence(timing, last, zone); next !== undefined && next <= now; ) {
    [count, last] = [count + 1, next];
    next = nextOccurrence(timing, count === MAX_COUNTED ? Math.max(last, now - lateMs) : last, zone);
  }
  return now - last <= lateMs ? { missed: count - 1, latest: last } : { missed: count, latest: undefined };
}

/**
 * Moves a schedule that follows the user to another zone. The move neither doubles an occurrence nor drops one
 * without a record.
 */
export async function draftMove(user: UserScope, stored: Stored<Schedule>, zone: string): Promise<Draft> {
  const { timing, nextRunAt: armed, lastRunAt } = stored.value;
  const now = user.clock.now();
  const [next = null, following = null] = armed === null ? [] : nextOccurrences(timing, now, zone, 2);
  let draft: Draft = { schedule: { ...stored.value, zone, nextRunAt: next }, writes: [] };
  if (armed !== null && next !== null && following !== null) {
    const period = following - next;
    const passed = instantOf(wallTime(armed, stored.value.zone), zone) <= now && period >= 6 * HOUR;
    if (lastRunAt !== null && Math.abs(next - lastRunAt) < period / 2 && period >= 6 * HOUR)
      draft.schedule.nextRunAt = following;
    else if (passed && next - now > 2 * DAY) draft.schedule.nextRunAt = now;
    else if (passed)
      draft = recorded(user, draft, { status: 'missed', scheduledAt: armed, reason: 'zone_changed' });
  }
  return { ...draft, writes: [...draft.writes, ...(await saving(user, draft.schedule, stored))] };
}

export async function draftRunNow(user: UserScope, stored: Stored<Schedule>): Promise<Draft> {
  const [settled, { timezone }] = await Promise.all([
    withLastRunSettled(user, stored.value),
    readProfile(user),
  ]);
  if (settled.schedule.active) throw new Fault('illegal_transition', 'That schedule is running already.');
  const { schedule, writes } = begun(
    user,
    settled,
    { scheduledAt: user.clock.now(), manual: true },
    timezone,
  );
  return { schedule, writes: [...writes, ...(await saving(user, schedule, stored))] };
}
