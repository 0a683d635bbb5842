import { toolCallsOf } from '../../../model/model.ts';
import { put, type Stored, unchanged, type Write } from '../../../platform/record-type.ts';
import { cancelRun } from '../cancel.ts';
import { doneAfter } from '../done.ts';
import { noticeEvent, putEvents } from '../events.ts';
import { newTurn, type Turn } from '../head.ts';
import { lifetimesFor } from '../rhythm.ts';
import { type Run, RunRecord, viaOf } from '../run.ts';
import type { TurnInputs } from '../turn-inputs.ts';
import type { Work } from '../work.ts';
import { admit } from './admit.ts';

/** Starts a turn on the oldest message. Nothing is saved if the run was cancelled meanwhile. */
export async function begin(work: Work, inputs: TurnInputs): Promise<void> {
  const { lease } = work;
  const { mail } = inputs;
  const now = lease.user.clock.now();
  const admitted = await admit(work, inputs, { steering: false });
  if (!admitted) return;

  const { run, entries, notices, writes } = admitted;
  const { automatic } = run.value.message;
  const last = entries.at(-1);
  const approvedCalls = last?.kind === 'reply' ? toolCallsOf(last.content).map(({ id }) => id) : undefined;
  // An earlier turn has made the calls that this one was for.
  if (automatic && !approvedCalls) return void (await cancelRun(lease.user, mail.runId));

  const { locale, rhythm } = await inputs.core;
  const cache = lifetimesFor(work, inputs.origin, rhythm);
  lease.user.log('info', 'run.started', {
    run: mail.runId,
    ...lease.ref,
    waitedMs: now - run.value.createdAt,
  });
  // An approved call comes before the model's, and may change the budget.
  if (!approvedCalls) work.expectCall();
  await lease.save({
    entries,
    heard: mail.position,
    turn: {
      ...newTurn({ id: mail.runId, position: mail.position }, now, locale, notices),
      origin: mail.origin,
      via: viaOf(run.value),
      automatic,
      approvedCalls,
      done: doneAfter(undefined, admitted.events),
      lifetimes: cache.lifetimes,
    },
    events: [{ type: 'started' }, ...admitted.events, ...notices.map(noticeEvent)],
    writes: [markRunning(run, now, null), ...cache.writes, ...writes],
  });
}

/** Lets a message into the turn under way, between two of its steps. */
export async function steer(work: Work, turn: Turn, inputs: TurnInputs): Promise<void> {
  const { mail } = inputs;
  const now = work.lease.user.clock.now();
  const admitted = await admit(work, inputs, { steering: true });
  if (!admitted) return;

  const { run, entries, writes } = admitted;
  const leader = turn.runs[0].id;
  const notices = admitted.notices.filter(
    ({ message }) => !turn.notices.some((known) => known.message === message),
  );
  await work.lease.save({
    entries,
    heard: mail.position,
    turn: {
      ...turn,
      runs: [...turn.runs, { id: mail.runId, position: mail.position }],
      notices: [...turn.notices, ...notices],
      done: doneAfter(turn.done, admitted.events),
    },
    events: [...admitted.events, ...notices.map(noticeEvent)],
    writes: [
      markRunning(run, now, leader),
      putEvents(mail.runId, 0, [{ type: 'joined', runId: leader }], now),
      ...writes,
    ],
  });
}

function markRunning(run: Stored<Run>, startedAt: number, joined: string | null): Write {
  return put(
    RunRecord,
    run.key,
    { ...run.value, status: 'running', startedAt, joined },
    { expect: unchanged(run) },
  );
}
