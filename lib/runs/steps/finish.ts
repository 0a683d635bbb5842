import { NO_USAGE } from '../../model/usage.ts';
import { put, remove, type Write } from '../../platform/record-type.ts';
import { noticeEvent, type RunEvent } from '../events.ts';
import { newTurn, type Turn } from '../head.ts';
import { gather } from '../hooks.ts';
import { type Entry, trustOf } from '../journal.ts';
import { keys } from '../keys.ts';
import type { Lease } from '../lease.ts';
import type { Mail, MessageMail } from '../mailbox.ts';
import { notes } from '../notes.ts';
import { failure, type Outcome, type Run, RunRecord, requireRun } from '../run.ts';
import { SaidRecord } from '../sessions.ts';
import { spoilsEpoch } from '../verdict.ts';
import { runContext, type Work } from '../work.ts';

/** Ends a turn: its runs, its reply and the hooks' writes are committed together, and its mail is removed. */
export async function finish(work: Work, turn: Turn, outcome: Outcome): Promise<void> {
  const { lease, features } = work;
  const conversation = lease.head.epoch?.conversation;
  const context = { ...runContext(work, turn.runs[0].id), outcome, reply: turn.reply, conversation };
  const { notices, writes } = await gather(lease.user, features, (feature) => feature.afterRun?.(context));
  const events = notices.map(noticeEvent);
  await end(lease, { ...turn, notices: [...turn.notices, ...notices] }, outcome, events, writes);
}

/** Fails a run that keeps killing its worker, touching as little as it can: no hook, no journal. */
export async function abandon({ lease }: Work, { runId, position }: MessageMail): Promise<void> {
  const turn = lease.head.turn ?? newTurn({ id: runId, position }, lease.user.clock.now(), []);
  const message =
    'The run crashed again and again, and was given up. Its last tool call may have taken effect.';
  await end(lease, turn, failure('crashed', message), [], []);
  await lease.loadJournal();
}

export async function reset({ lease }: Work, mail: Mail): Promise<void> {
  await lease.save({ epoch: 'ended', writes: [remove(keys.mail(lease.ref, mail.position))] });
}

async function end(
  lease: Lease,
  turn: Turn,
  outcome: Outcome,
  told: RunEvent[],
  writes: Write[],
): Promise<void> {
  const { user, ref, head } = lease;
  const events: RunEvent[] = [
    ...(head.streamed ? [{ type: 'reset' as const, step: turn.steps + 1 }] : []),
    ...told,
  ];
  const error = outcome.status === 'failed' ? outcome.error : null;
  const spoiled = error !== null && spoilsEpoch(error);
  const ending = {
    status: outcome.status,
    error,
    reply: outcome.status === 'succeeded' || turn.reply !== '' ? turn.reply : null,
    trust: trustOf(lease.journal),
    notices: turn.notices,
    model: turn.model,
    endedAt: user.clock.now(),
  };
  const stored = await Promise.all(turn.runs.map(({ id }) => requireRun(user, id)));
  const runs = stored.map(({ value }, index): Run => {
    const own =
      index === 0
        ? { usage: turn.usage, eventCount: head.eventCount + events.length }
        : { usage: NO_USAGE, eventCount: 1 };
    return { ...value, ...ending, ...own };
  });
  const withdrawn = spoiled ? runs.map(({ id }) => id) : [];
  const interruption: Entry = {
    kind: 'interruption',
    note: notes.interrupted(outcome),
    withdrawn,
    trust: 'trusted',
  };
  const saved = await lease.save({
    entries: outcome.status === 'succeeded' ? [] : [interruption],
    turn: null,
    epoch: spoiled ? 'spoiled' : undefined,
    events,
    writes: [
      ...runs.flatMap((run) => [put(RunRecord, keys.run(run.id), run), remove(keys.mail(ref, run.position))]),
      ...runs.slice(-1).flatMap(replyInHistory),
      ...writes,
    ],
  });
  const { status, endedAt } = ending;
  const figures = { ...turn.usage, steps: turn.steps, ms: endedAt - turn.startedAt };
  if (saved)
    user.log('info', 'run.ended', { run: turn.runs[0].id, ...ref, status, code: error?.code, ...figures });
}

function replyInHistory(run: Run): Write[] {
  if (!run.reply) return [];
  const said = {
    text: run.reply,
    runId: run.joined ?? run.id,
    trust: run.trust,
    createdAt: run.endedAt ?? run.createdAt,
  };
  return [put(SaidRecord, keys.said(run, run.position, 'assistant'), { role: 'assistant', ...said })];
}
