import { MINUTE, SECOND, withDeadline } from '../../platform/clock.ts';
import { Fault } from '../../platform/fault.ts';
import { startRun } from './background.ts';
import { putShare } from './budget-group.ts';
import { cancelRun } from './cancel.ts';
import { HeadRecord, type Turn } from './head.ts';
import { readJournal } from './journal.ts';
import { keys, type SessionRef } from './keys.ts';
import { backgroundSession, type RunKind } from './kinds.ts';
import { awaitRun, hasEnded, type Run, RunRecord } from './run.ts';
import type { InnerRun, ToolContext } from './tool.ts';
import type { Work } from './work.ts';

/** This must be well under the time that the loop leaves for a tool. */
const MAX_INNER_MS = 8 * MINUTE;

/** How often the session is tried again while it waits to retry, or while another worker has it. */
const LOOK_MS = 2 * SECOND;

export interface InnerCall {
  turn: Turn;
  context: ToolContext;
  /** Aborts when the user stops the outer run, as well as when the worker must stop. */
  signal: AbortSignal;
}

/**
 * Runs a session of its own inside a tool call, through the same loop and in the same worker, so that a chat never
 * waits in the background queue. The run is named after the call, so a second attempt finds it and goes on.
 */
export async function runInside(
  work: Work,
  { turn, context, signal }: InnerCall,
  kind: RunKind,
  text: string,
): Promise<InnerRun> {
  const { user, agent, operation, origin } = context;
  const ref = { agent, session: backgroundSession(kind, operation) };
  const runId = `run_${operation}`;
  if (!(await user.records.get(RunRecord, keys.run(runId)))) {
    const { writes } = startRun(user, { ...ref, position: 1, text, trust: 'trusted', origin }, runId);
    // It is not rung for, but its mail stays in the due index in case this worker dies.
    const unrung = writes.map((write) => ({ ...write, ring: undefined }));
    await work.lease.save({ writes: [...unrung, ...putShare(user, { ...turn, origin })] });
  }

  const run = await withDeadline(signal, MAX_INNER_MS, (limit) => seeThrough(work, ref, runId, limit));
  if (!hasEnded(run) && work.signal.aborted)
    throw new Fault('unavailable', 'The worker had to stop while a run inside a tool call was under way.');
  const head = await user.records.get(HeadRecord, keys.head(ref));
  return { run, journal: await readJournal(user, ref, head?.value.epoch ?? null) };
}

/** Works on the run until it ends. If `limit` aborts, the run is cancelled, unless it is the worker that must stop. */
async function seeThrough(work: Work, ref: SessionRef, runId: string, limit: AbortSignal): Promise<Run> {
  const { user } = work.lease;
  let cancelling: Promise<unknown> = Promise.resolve();
  const cancel = () => {
    // A run that cannot be cancelled now still ends at its own limits.
    if (!work.signal.aborted) cancelling = cancelRun(user, runId).catch(() => undefined);
  };
  limit.addEventListener('abort', cancel);
  if (limit.aborted) cancel();

  try {
    for (;;) {
      await cancelling;
      await work.workInside(ref);
      const run = await withDeadline(limit, LOOK_MS, (signal) => awaitRun(user, runId, signal));
      if (hasEnded(run) || limit.aborted) return run;
    }
  } finally {
    limit.removeEventListener('abort', cancel);
    await cancelling;
  }
}
