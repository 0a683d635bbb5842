import { z } from 'zod';
import { BOOKKEEPING } from '../../platform/record-policies.ts';
import { put, remove, type Stored, unchanged, type Write } from '../../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../../platform/records.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { ownedBy } from '../workspace/owned-by.ts';
import { defineJob, putJob, quickJobType } from './job.ts';
import { keys } from './keys.ts';
import { MailRecord, putMail } from './mailbox.ts';
import { expiryIn } from './origin.ts';
import { hasEnded, type Run, RunRecord, requireRun } from './run.ts';

/** A queued run ends at once. A running one is ended by its worker, which first closes its open tool calls. */
export function cancelRun(user: UserScope, id: string): Promise<Run> {
  return untilUncontended(async () => {
    const run = await requireRun(user, id);
    if (hasEnded(run.value)) return run.value;
    return run.value.status === 'queued' ? withdraw(user, run) : askToStop(user, run.value);
  });
}

async function withdraw(user: UserScope, run: Stored<Run>): Promise<Run | typeof CONTENDED> {
  const cancelled: Run = { ...run.value, status: 'cancelled', endedAt: user.clock.now() };
  const result = await user.records.commit([
    put(RunRecord, run.key, cancelled, { expect: unchanged(run), expiresAt: expiryIn(cancelled, user) }),
    remove(keys.mail(cancelled, cancelled.position)),
  ]);
  return result.ok ? cancelled : CONTENDED;
}

async function askToStop(user: UserScope, run: Run): Promise<Run | typeof CONTENDED> {
  const mail = await user.records.get(MailRecord, keys.mail(run, run.position));
  if (mail?.value.kind !== 'message') return CONTENDED;
  // This also rings, as the turn may be waiting to retry, with no worker.
  const result = await user.records.commit([
    putMail(user, { ...mail.value, cancelRequested: true }, unchanged(mail)),
  ]);
  return result.ok ? run : CONTENDED;
}

export const StopRecord = quickJobType(
  'stop',
  z.object({ agent: z.string(), runId: z.string() }),
  BOOKKEEPING,
);

/** Cancels a run once this write is committed. */
export function putStop(user: UserScope, agent: string, runId: string): Write {
  return putJob(user, StopRecord, `${ownedBy(agent)}stop/${runId}`, { agent, runId });
}

export const stopJob = defineJob(
  StopRecord,
  async ({ user }, { key, value: { runId } }) => {
    if (await user.records.get(RunRecord, keys.run(runId))) await cancelRun(user, runId);
    return void (await user.records.commit([remove(key)]));
  },
  { onRestart: true },
);
