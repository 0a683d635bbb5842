import { put, remove, type Stored, unchanged } from '../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../platform/records.ts';
import type { UserScope } from '../platform/user-scope.ts';
import { keys } from './keys.ts';
import { MailRecord, ringIfPossible } from './mailbox.ts';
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
    put(RunRecord, run.key, cancelled, { expect: unchanged(run) }),
    remove(keys.mail(cancelled, cancelled.position)),
  ]);
  return result.ok ? cancelled : CONTENDED;
}

async function askToStop(user: UserScope, run: Run): Promise<Run | typeof CONTENDED> {
  const mail = await user.records.get(MailRecord, keys.mail(run, run.position));
  if (mail?.value.kind !== 'message') return CONTENDED;
  const result = await user.records.commit([
    put(
      MailRecord,
      mail.key,
      { ...mail.value, cancelRequested: true },
      { expect: unchanged(mail), dueAt: mail.dueAt },
    ),
  ]);
  if (!result.ok) return CONTENDED;
  // The turn may be waiting to retry, with no worker.
  await ringIfPossible(user, run);
  return run;
}
