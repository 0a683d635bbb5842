import { describeTime } from '../../core/accounts/local-time.ts';
import { post } from '../../core/outbox/outbox.ts';
import { wakeAgent } from '../../core/runs/background.ts';
import { keys } from '../../core/runs/keys.ts';
import { type RunKind, WAKE } from '../../core/runs/kinds.ts';
import { failure, hasEnded, type Outcome, OVER_BUDGET, outcomeOf, RunRecord } from '../../core/runs/run.ts';
import { HOUR, MINUTE } from '../../platform/clock.ts';
import { sortable } from '../../platform/ids.ts';
import type { Write } from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import type { Draft } from './edit.ts';
import { historyOf, type Occurrence, OccurrenceRecord, putOccurrence, type Schedule } from './schedule.ts';

export const SCHEDULED: RunKind = { ...WAKE, name: 'schedule' };

/** How long no run is started after each failure in a row. Failures never end the series. */
const REST_MS = [0, 5 * MINUTE, 15 * MINUTE, HOUR, 6 * HOUR];
const FAILURES_BEFORE_NOTICE = 2;

export function started(
  user: UserScope,
  draft: Draft,
  when: Pick<Occurrence, 'scheduledAt'> & Partial<Occurrence>,
  zone: string,
): Draft {
  const { id, agent, session, name, kind, text, trust, occurrences } = draft.schedule;
  if (kind === 'reminder') {
    const message = post(user, { agent, session, kind, text, trust, scheduleId: id, wanted: true });
    return recorded(user, { ...draft, writes: [...draft.writes, message] }, { ...when, status: 'delivered' });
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
    ...draft,
    schedule: { ...draft.schedule, active: { runId, number } },
    writes: [...draft.writes, ...writes],
  };
  return recorded(user, running, { ...when, status: 'running', runId });
}

export function recorded(
  user: UserScope,
  { schedule, writes, history = [] }: Draft,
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
  return {
    schedule: { ...schedule, occurrences: number },
    writes: [...writes, putOccurrence(user, schedule, occurrence)],
    history: [...history, occurrence],
  };
}

/** Records the outcome of the last run if it has ended. No hook reports a run that was withdrawn or given up. */
export async function withLastRunSettled(user: UserScope, schedule: Schedule): Promise<Draft> {
  if (!schedule.active) return { schedule, writes: [] };
  const run = (await user.records.get(RunRecord, keys.run(schedule.active.runId)))?.value;
  if (run && !hasEnded(run)) return { schedule, writes: [] };
  return settled(user, schedule, run ? outcomeOf(run) : failure('lost', 'Its run is gone.'));
}

/** Records the outcome of the run that was under way. */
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

export function notice(user: UserScope, { id, agent, session, trust }: Schedule, text: string): Write {
  return post(user, { agent, session, kind: 'notice', text, trust, scheduleId: id });
}
