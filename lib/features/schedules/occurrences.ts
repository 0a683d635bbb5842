import { describeTime } from '../../core/accounts/local-time.ts';
import { wordsFor } from '../../core/accounts/profile.ts';
import { post, postNotice } from '../../core/outbox/outbox.ts';
import { wakeAgent } from '../../core/runs/background.ts';
import { keys } from '../../core/runs/keys.ts';
import { type RunKind, WAKE } from '../../core/runs/kinds.ts';
import {
  failedWith,
  hasEnded,
  type Notice,
  type Outcome,
  OVER_BUDGET,
  outcomeOf,
  RunRecord,
} from '../../core/runs/run.ts';
import { HOUR, MINUTE } from '../../platform/clock.ts';
import { sortable } from '../../platform/ids.ts';
import type { Write } from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import type { Draft } from './edit.ts';
import noteRule from './prompts/note.md';
import {
  historyOf,
  labelsOf,
  type Occurrence,
  OccurrenceRecord,
  putOccurrence,
  type Schedule,
} from './schedule.ts';

export const SCHEDULED: RunKind = {
  ...WAKE,
  name: 'schedule',
  rules: WAKE.rules + noteRule,
  deliveringRules: WAKE.deliveringRules + noteRule,
};

/** How long no run is started after each failure in a row. Failures never end the series. */
const REST_MS = [0, 5 * MINUTE, 15 * MINUTE, HOUR, 6 * HOUR];
const FAILURES_BEFORE_NOTICE = 2;

export function started(
  user: UserScope,
  draft: Draft,
  when: Pick<Occurrence, 'scheduledAt'> & Partial<Occurrence>,
  zone: string,
): Draft {
  const { id, agent, session, name, kind, text, links, occurrences, deliver, model } = draft.schedule;
  const { text: trust, name: nameTrust } = labelsOf(draft.schedule);
  if (kind === 'reminder') {
    const message = post(user, { agent, session, kind, text, trust, scheduleId: id, wanted: true }, links);
    return recorded(user, { ...draft, writes: [...draft.writes, message] }, { ...when, status: 'delivered' });
  }

  // A labelled name is left out, so that it does not taint the owner's own instruction.
  const called = trust === 'trusted' && nameTrust === 'untrusted' ? id : `"${name}"`;
  const prompt = `Your schedule ${called} is due, for ${describeTime(when.scheduledAt, zone)}. It says:\n\n${text}`;
  const number = occurrences + 1;
  const { runId, writes } = wakeAgent(
    user,
    {
      agent,
      text: prompt,
      trust,
      replyTo: { agent, session },
      schedule: id,
      occurrence: number,
      deliver,
      model,
    },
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
  return settled(user, schedule, run ? outcomeOf(run) : failedWith((await wordsFor(user)).notice('lost')));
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
  const isOneOff = timing.kind === 'at';
  if (error && (isOneOff || (error.code !== OVER_BUDGET && failures === FAILURES_BEFORE_NOTICE))) {
    const params = { name, count: failures, error: error.code, reason: error.message };
    const told = (await wordsFor(user)).notice(isOneOff ? 'schedule_failed' : 'schedule_failing', params);
    writes.push(notice(user, before, told));
  }
  const lastEnded = {
    at: occurrence?.value.at ?? user.clock.now(),
    status: outcome.status,
    code: error?.code,
  };
  return { schedule: { ...before, active: null, lastEnded, failures, restUntil }, writes };
}

/** A notice quotes only the schedule's name, so it has that label. */
export function notice(user: UserScope, schedule: Schedule, told: Notice): Write {
  const { id: scheduleId, agent, session } = schedule;
  return postNotice(user, { agent, session, trust: labelsOf(schedule).name, scheduleId }, told);
}
