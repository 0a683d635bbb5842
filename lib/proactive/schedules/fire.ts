import { findAgent } from '../../accounts/agents.ts';
import { describeTime, instantOf, wallTime } from '../../accounts/local-time.ts';
import { readProfile } from '../../accounts/profile.ts';
import { post } from '../../inbox/parcels.ts';
import { DAY, HOUR, MINUTE, SECOND } from '../../platform/clock.ts';
import { Fault } from '../../platform/fault.ts';
import { sortable } from '../../platform/ids.ts';
import { remove, type Stored, type Write } from '../../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../../platform/records.ts';
import { whenDue } from '../../platform/sweep.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { wakeAgent } from '../../runs/background.ts';
import { keys } from '../../runs/keys.ts';
import { type RunKind, WAKE } from '../../runs/kinds.ts';
import { failure, hasEnded, type Outcome, OVER_BUDGET, outcomeOf, RunRecord } from '../../runs/run.ts';
import type { Draft } from './edit.ts';
import {
  historyOf,
  type Occurrence,
  OccurrenceRecord,
  putOccurrence,
  type Schedule,
  ScheduleRecord,
} from './schedule.ts';
import { saving } from './store.ts';
import { nextOccurrence, nextOccurrences } from './timing.ts';

export const SCHEDULED: RunKind = { ...WAKE, name: 'schedule' };

/** Scheduler's clock and ours may differ by this much. */
const EARLY_MS = 2 * SECOND;

/** After a long outage, counting stops here. */
const MAX_COUNTED = 1000;

/** After each failure in a row, how long no run is started. The series never ends. */
const REST_MS = [0, 5 * MINUTE, 15 * MINUTE, HOUR, 6 * HOUR];
const FAILURES_BEFORE_NOTICE = 2;

/**
 * For a timer and for the sweep alike. One transaction claims the occurrence, does what it is for and
 * names the next, so a second delivery finds nothing due, and a crash can neither end the series nor fork it.
 */
export const fireSchedule = whenDue(ScheduleRecord, (user, { key }) =>
  untilUncontended(async () => {
    const [stored, { timezone }] = await Promise.all([
      user.records.get(ScheduleRecord, key),
      readProfile(user),
    ]);
    const armed = stored?.value.nextRunAt ?? null;
    if (!stored || armed === null || armed > user.clock.now() + EARLY_MS) return undefined;
    const { agent, timing, zone } = stored.value;
    if (!(await findAgent(user, agent))) return void (await user.records.commit([remove(key)]));
    const moved = zone !== timezone && timing.kind === 'cron' && !timing.tz;
    const { writes } = await (moved
      ? draftMove(user, stored, timezone)
      : draftFiring(user, stored, armed, timezone));
    return (await user.records.commit(writes)).ok ? undefined : CONTENDED;
  }),
);

async function draftFiring(
  user: UserScope,
  stored: Stored<Schedule>,
  armed: number,
  zone: string,
): Promise<Draft> {
  const now = Math.max(armed, user.clock.now());
  let draft = await withLastRunSettled(user, stored.value);
  const { timing, lateMs, active, restUntil } = draft.schedule;
  const { missed, latest } = occurrencesDue(draft.schedule, armed, now, zone);
  if (missed > 0)
    draft = recorded(user, draft, { status: 'missed', scheduledAt: armed, count: missed, reason: 'late' });
  if (latest === undefined && timing.kind === 'at') {
    const late = `"${draft.schedule.name}" was set for ${describeTime(armed, zone)}, and was missed: the server was not running within ${lateMs / MINUTE} minutes of that.`;
    draft.writes.push(notice(user, draft.schedule, late));
  }
  if (latest !== undefined) {
    const reason = active
      ? 'still_running'
      : restUntil !== null && latest < restUntil
        ? 'backing_off'
        : undefined;
    draft = reason
      ? recorded(user, draft, { status: 'missed', scheduledAt: latest, reason })
      : started(user, draft, { scheduledAt: latest }, zone);
  }
  const schedule = {
    ...draft.schedule,
    zone,
    lastRunAt: latest ?? draft.schedule.lastRunAt,
    nextRunAt: nextOccurrence(timing, now, zone) ?? null,
  };
  return { schedule, writes: [...draft.writes, ...(await saving(user, schedule, stored, { chain: true }))] };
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

/** For a schedule that follows the user to another zone. The journey neither doubles an occurrence nor loses one unseen. */
export async function draftMove(user: UserScope, stored: Stored<Schedule>, zone: string): Promise<Draft> {
  const { timing, nextRunAt: armed, lastRunAt } = stored.value;
  const now = user.clock.now();
  const [next = null, following = null] = armed === null ? [] : nextOccurrences(timing, now, zone, 2);
  let draft: Draft = { schedule: { ...stored.value, zone, nextRunAt: next }, writes: [] };
  if (armed !== null && next !== null && following !== null) {
    const period = following - next;
    const passed = instantOf(wallTime(armed, stored.value.zone), zone) <= now && period >= 6 * HOUR;
    if (lastRunAt !== null && next - lastRunAt < period / 2 && period >= 6 * HOUR)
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
  if (settled.schedule.active)
    throw new Fault('illegal_transition', `"${stored.value.name}" is running already.`);
  const { schedule, writes } = started(
    user,
    settled,
    { scheduledAt: user.clock.now(), manual: true },
    timezone,
  );
  return { schedule, writes: [...writes, ...(await saving(user, schedule, stored))] };
}

function started(
  user: UserScope,
  draft: Draft,
  when: Pick<Occurrence, 'scheduledAt'> & Partial<Occurrence>,
  zone: string,
): Draft {
  const { id, agent, session, name, kind, text, trust, occurrences } = draft.schedule;
  if (kind === 'reminder') {
    const parcel = post(user, { agent, session, kind, text, trust, scheduleId: id, wanted: true });
    return recorded(user, { ...draft, writes: [...draft.writes, parcel] }, { ...when, status: 'delivered' });
  }
  const prompt = `Your schedule "${name}" is due, for ${describeTime(when.scheduledAt, zone)}. It says:\n\n${text}`;
  const number = occurrences + 1;
  const { runId, writes } = wakeAgent(
    user,
    { agent, text: prompt, trust, replyTo: { agent, session }, schedule: id },
    SCHEDULED,
    `${id}.${number}`,
  );
  const running = {
    schedule: { ...draft.schedule, active: { runId, number } },
    writes: [...draft.writes, ...writes],
  };
  return recorded(user, running, { ...when, status: 'running', runId });
}

function recorded(
  user: UserScope,
  { schedule, writes }: Draft,
  what: Pick<Occurrence, 'status' | 'scheduledAt'> & Partial<Occurrence>,
): Draft {
  const number = schedule.occurrences + 1;
  const occurrence = {
    number,
    at: user.clock.now(),
    count: 1,
    reason: null,
    manual: false,
    runId: null,
    error: null,
    ...what,
  };
  user.log('info', 'schedule.fired', {
    status: what.status,
    count: occurrence.count,
    lateMs: occurrence.at - what.scheduledAt,
  });
  return {
    schedule: { ...schedule, occurrences: number },
    writes: [...writes, putOccurrence(user, schedule, occurrence)],
  };
}

/** A run that was withdrawn or given up has had no hook to report it. */
async function withLastRunSettled(user: UserScope, schedule: Schedule): Promise<Draft> {
  if (!schedule.active) return { schedule, writes: [] };
  const run = (await user.records.get(RunRecord, keys.run(schedule.active.runId)))?.value;
  if (run && !hasEnded(run)) return { schedule, writes: [] };
  return settled(user, schedule, run ? outcomeOf(run) : failure('lost', 'Its run is gone.'));
}

/** Files the outcome of the run that was under way. */
export async function settled(user: UserScope, before: Schedule, outcome: Outcome): Promise<Draft> {
  const { agent, id, name, active, timing } = before;
  const occurrence =
    active && (await user.records.get(OccurrenceRecord, historyOf(agent, id) + sortable(active.number)));
  const error = outcome.status === 'failed' ? outcome.error : null;
  const failures = error ? before.failures + 1 : 0;
  const restUntil = error && user.clock.now() + (REST_MS[Math.min(failures, REST_MS.length) - 1] ?? 0);
  const writes = occurrence
    ? [putOccurrence(user, before, { ...occurrence.value, status: outcome.status, error })]
    : [];
  if (error && timing.kind === 'at') writes.push(notice(user, before, `"${name}" failed. ${error.message}`));
  else if (error && error.code !== OVER_BUDGET && failures === FAILURES_BEFORE_NOTICE)
    writes.push(
      notice(
        user,
        before,
        `"${name}" has failed ${failures} times in a row, and will be tried less often until it works. ${error.message}`,
      ),
    );
  return { schedule: { ...before, active: null, failures, restUntil }, writes };
}

function notice(user: UserScope, { id, agent, session, trust }: Schedule, text: string): Write {
  return post(user, { agent, session, kind: 'notice', text, trust, scheduleId: id });
}
