import { readProfile } from '../accounts/profile.ts';
import { MINUTE } from '../platform/clock.ts';
import type { Stored } from '../platform/record-type.ts';
import { unchanged } from '../platform/record-type.ts';
import type { Schedule } from '../proactive/schedules/schedule.ts';
import { liveSchedules, saving } from '../proactive/schedules/store.ts';
import { nextOccurrence } from '../proactive/schedules/timing.ts';
import { HeadRecord } from '../runs/head.ts';
import type { JobContext } from '../runs/job.ts';
import { keys } from '../runs/keys.ts';
import { MailRecord, putMail } from '../runs/mailbox.ts';
import { RunRecord } from '../runs/run.ts';
import { mendable, type Verdict } from './finding.ts';

/** By now the sweep should have made up for any lost ring or timer. */
const OVERDUE_MS = 10 * MINUTE;

export async function checkSchedules({ user, agent }: JobContext, fix: boolean): Promise<Verdict[]> {
  const [all, { timezone }] = await Promise.all([liveSchedules(user, agent), readProfile(user)]);
  const now = user.clock.now();
  const rearm = async (stored: Stored<Schedule>) => {
    const nextRunAt = stored.value.nextRunAt ?? nextOccurrence(stored.value.timing, now, timezone) ?? null;
    const isPast = nextRunAt !== null && nextRunAt <= now;
    // An occurrence that is past is left to the sweep, which runs it or records it as missed.
    const over = { ...stored, value: { ...stored.value, nextRunAt: isPast ? nextRunAt : null }, dueAt: now };
    await user.records.commit(await saving(user, { ...stored.value, nextRunAt }, over));
  };
  const verdicts: Verdict[] = [];
  for (const stored of all.filter(({ value }) => value.enabled)) {
    const { name, nextRunAt, timing, failures } = stored.value;
    const unarmed =
      nextRunAt === null
        ? nextOccurrence(timing, now, timezone) !== undefined
        : stored.dueAt === undefined || nextRunAt < now - OVERDUE_MS;
    if (unarmed)
      verdicts.push(await mendable(fix, `The schedule "${name}" is not armed.`, () => rearm(stored)));
    if (failures > 1)
      verdicts.push({
        status: 'warning',
        message: `The schedule "${name}" has failed ${failures} times in a row.`,
        advice: 'See its runs with `wakeful schedules show`.',
      });
  }
  const paused = all.filter(({ value }) => !value.enabled).length;
  const advice = 'To start one, run `wakeful schedules resume`.';
  return paused > 0
    ? [...verdicts, { status: 'warning', message: `Paused schedules: ${paused}.`, advice }]
    : verdicts;
}

export async function checkRuns({ user, agent }: JobContext, fix: boolean): Promise<Verdict[]> {
  const now = user.clock.now();
  const seen = new Set<string>();
  const verdicts: Verdict[] = [];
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
    const message = `The run ${mail.runId} has had no worker for ${Math.floor((now - idleFrom) / MINUTE)} minutes.`;
    verdicts.push(
      await mendable(fix, message, () => user.records.commit([putMail(user, mail, unchanged(stored))])),
    );
  }
  return verdicts;
}
