import { MINUTE } from '../../platform/clock.ts';
import { wasPausedAt } from '../../platform/pausing.ts';
import { isBackground } from '../../platform/platform.ts';
import { unchanged } from '../../platform/record-type.ts';
import { OVERDUE_MS } from '../../platform/sweep.ts';
import { HeadRecord } from '../runs/head.ts';
import { type Diagnosis, mendable } from '../runs/health-check.ts';
import type { JobContext } from '../runs/job.ts';
import { keys } from '../runs/keys.ts';
import { MailRecord, putMail } from '../runs/mailbox.ts';
import { RunRecord } from '../runs/run.ts';

export async function checkRuns({ user, agent }: JobContext, fix: boolean): Promise<Diagnosis[]> {
  const now = user.clock.now();
  const seen = new Set<string>();
  const faults: Diagnosis[] = [];
  for await (const stored of user.records.each(MailRecord, keys.mailboxes(agent))) {
    const mail = stored.value;
    if (mail.kind !== 'message' || seen.has(mail.session)) continue;
    seen.add(mail.session);

    const [run, head] = await Promise.all([
      user.records.get(RunRecord, keys.run(mail.runId)),
      user.records.get(HeadRecord, keys.head(mail)),
    ]);
    const idleFrom = Math.max(
      run?.value.createdAt ?? now,
      head?.value.leaseUntil ?? 0,
      head?.value.turn?.retryAt ?? 0,
    );
    if (now - idleFrom < OVERDUE_MS) continue;
    if (isBackground(mail.session) && (await wasPausedAt(user, now))) {
      faults.push({
        status: 'warning',
        message: `The run ${mail.runId} is waiting, because the operator has paused background work.`,
        advice: 'It goes on after `wakeful admin resume`.',
      });
      continue;
    }

    const message = `The run ${mail.runId} has had no worker for ${Math.floor((now - idleFrom) / MINUTE)} minutes.`;
    faults.push(
      await mendable(fix, message, () => user.records.commit([putMail(user, mail, unchanged(stored))])),
    );
  }
  return faults;
}
