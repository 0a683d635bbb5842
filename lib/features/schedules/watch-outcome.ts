import { readProfile, wordsFor } from '../../core/accounts/profile.ts';
import type { FailedRead } from '../../core/gate/watched-read.ts';
import type { JobContext } from '../../core/runs/job.ts';
import { HOUR } from '../../platform/clock.ts';
import { derivedId } from '../../platform/ids.ts';
import { shortened } from '../../text/text.ts';
import { type Locale, wordsIn } from '../../text/words.ts';
import type { Draft } from './edit.ts';
import { notice, started } from './occurrences.ts';
import type { Schedule, Watch } from './schedule.ts';
import {
  afterFailure,
  afterRead,
  type Checks,
  isRestless,
  mustWait,
  RESTLESS_WAIT_MS,
} from './watch-checks.ts';
import { newsOf } from './watch-news.ts';
import type { Check, Results, Snapshot } from './watch-records.ts';

const PROBLEM_CHARS = 500;

export type Found = { watch: Watch; snapshot: Snapshot; sources: string[] | undefined };

/** A check, with the schedule and its results as they stand once the read is made. */
export interface Checking {
  job: JobContext;
  check: Check;
  schedule: Schedule;
  checks: Checks;
  results: Results;
}
type Checked = Draft & { results: Results };

/** A failed read is no change. */
export async function failed(
  { job, check, schedule, ...before }: Checking,
  { failure: cause, detail }: FailedRead,
): Promise<Checked> {
  const { user } = job;
  const when = { now: user.clock.now(), isAwaited: check.why !== 'due' };
  const { checks, since, tells } = afterFailure(before.checks, cause, when);
  const params = { name: schedule.name, cause, since: new Date(since) };
  const told = tells && (await wordsFor(user)).notice('watch_failing', params);
  return {
    schedule: { ...schedule, checks },
    writes: told ? [notice(user, schedule, told)] : [],
    results: { ...before.results, problem: shortened(detail, PROBLEM_CHARS).toWellFormed() },
  };
}

/** The first occurrence under an instruction always runs, because what the owner waits for may be so already. */
export async function compared(checking: Checking, { watch, snapshot, sources }: Found): Promise<Checked> {
  const { job, check, schedule, results } = checking;
  const { user } = job;
  const [now, instruction] = [user.clock.now(), derivedId(schedule.text)];
  const checks = afterRead(checking.checks, snapshot.digest, now);
  const { known = snapshot, handledFor } = results;
  const isSame = known.digest === snapshot.digest;
  const isFirst = handledFor !== instruction;
  const isDue = check.why === 'due' && (isFirst || !isSame) && !mustWait(checks, now);
  const kept = { ...results, known: isSame ? snapshot : known };
  const profile = await readProfile(user);
  const told = restlessNotice(checking, checks, profile);
  const draft = { schedule: { ...schedule, checks: told.checks }, writes: told.writes };
  if (!isDue && check.why !== 'asked') return { ...draft, results: kept };

  const when = { scheduledAt: check.scheduledAt, manual: check.why === 'asked' };
  const run = started(user, draft, when, profile.timezone);
  const news = await newsOf(job, { watch, known, now: snapshot, isFirst, sources });
  return {
    ...run,
    schedule: { ...run.schedule, checks: { ...told.checks, startedAt: now } },
    results: { ...kept, offered: { number: run.schedule.occurrences, snapshot, instruction, news } },
  };
}

function restlessNotice({ job, schedule }: Checking, checks: Checks, locale: Locale) {
  if (!isRestless(checks) || checks.toldRestless) return { checks, writes: [] };
  const params = { name: schedule.name, hours: RESTLESS_WAIT_MS / HOUR };
  const told = wordsIn(locale).notice('watch_restless', params);
  return { checks: { ...checks, toldRestless: true }, writes: [notice(job.user, schedule, told)] };
}
