import { isDeepStrictEqual } from 'node:util';
import { type FailedRead, watchedRead } from '../../core/gate/watched-read.ts';
import { defineJob, type JobContext } from '../../core/runs/job.ts';
import { backgroundSession } from '../../core/runs/kinds.ts';
import { HOUR } from '../../platform/clock.ts';
import { isFault, messageOf } from '../../platform/fault.ts';
import { sortable } from '../../platform/ids.ts';
import { put, remove, type Stored, unchanged, type Write } from '../../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../../platform/records.ts';
import { SCHEDULED } from './occurrences.ts';
import { historyOf, labelsOf, OccurrenceRecord, type Schedule, type Watch } from './schedule.ts';
import { findSchedule, saving } from './store.ts';
import { snapshotOf } from './watch-news.ts';
import { compared, type Found, failed } from './watch-outcome.ts';
import {
  type Check,
  CheckRecord,
  checksOf,
  type Results,
  ResultsRecord,
  resultsKey,
  watchDigest,
} from './watch-records.ts';

export const checkWatch = defineJob(CheckRecord, makeCheck, { afterFailureMs: HOUR });

/**
 * Makes a watch's read. One transaction then ends the check, stores what it found and starts the run, so after a
 * crash the read is only made again.
 */
async function makeCheck(job: JobContext, record: Stored<Check>): Promise<'more' | undefined> {
  const { user, agent } = job;
  const { id, why } = record.value;
  const schedule = (await findSchedule(user, agent, id))?.value;
  if (why === 'set') await user.records.shred(resultsKey(record.value));
  const found =
    schedule?.watch && isWanted(schedule, why)
      ? await read(job, schedule, schedule.watch, record.value)
      : undefined;

  return untilUncontended(async () => {
    const [latest, stored] = await Promise.all([
      user.records.get(CheckRecord, record.key),
      findSchedule(user, agent, id),
    ]);
    // A check that has taken this one's place is still to be made.
    const done =
      latest?.value.operation === record.value.operation ? [remove(record.key, unchanged(latest))] : [];
    const stands =
      stored && watchDigest(stored.value) === watchDigest(schedule) && isWanted(stored.value, why);
    if (!latest || !found || !stands)
      return done.length === 0 || (await user.records.commit(done)).ok ? undefined : CONTENDED;
    return conclude(job, record.value, stored, found, done);
  });
}

function isWanted({ enabled, active }: Schedule, why: Check['why']): boolean {
  return (enabled || why === 'asked') && (!active || why === 'set');
}

async function read(
  job: JobContext,
  schedule: Schedule,
  watch: Watch,
  { operation }: Check,
): Promise<Found | FailedRead> {
  const { agent, id, session } = schedule;
  const result = await watchedRead(job, watch, {
    ...{ operation, runId: id, kind: SCHEDULED, session: backgroundSession(SCHEDULED, id) },
    origin: { replyTo: { agent, session }, budgetGroup: operation, agents: [agent], schedule: id },
    trust: labelsOf(schedule).text,
  });
  if ('failure' in result) return result;
  try {
    return { watch, snapshot: await snapshotOf(job, result), sources: result.sources };
  } catch (error) {
    if (isFault(error, 'too_large')) return { failure: 'failed', detail: messageOf(error) };
    throw error;
  }
}

/** Returns `more` if the agent has changed since the read began, because a forget may have passed it. */
async function conclude(
  job: JobContext,
  check: Check,
  stored: Stored<Schedule>,
  found: Found | FailedRead,
  done: Write[],
): Promise<'more' | undefined | typeof CONTENDED> {
  const { user, record: agent } = job;
  const key = resultsKey(check);
  const before = await user.records.get(ResultsRecord, key);
  const fresh = { of: watchDigest(stored.value) ?? '', lastAt: 0, unchanged: 0, changes: [] };
  const checks = (check.why !== 'set' && checksOf(stored.value)) || fresh;
  const checking = {
    job,
    check,
    schedule: stored.value,
    checks,
    results: await settled(job, stored.value, before?.value),
  };
  const { schedule, writes, results } = await ('failure' in found
    ? failed(checking, found)
    : compared(checking, found));

  const isNew = !isDeepStrictEqual(results, before?.value ?? {});
  const saved = await saving(user, schedule, stored);
  if (saved.some((write) => write.key === agent.key && !isDeepStrictEqual(write.expect, unchanged(agent))))
    return 'more';
  const kept = isNew ? [put(ResultsRecord, key, results, { expect: unchanged(before) })] : [];
  const { ok } = await user.records.commit([...done, ...writes, ...saved, ...kept]);
  if (isNew) await user.records.shred(key);
  return ok ? undefined : CONTENDED;
}

/** A result counts as handled only when its run has succeeded. */
async function settled(
  { user }: JobContext,
  { agent, id, active }: Schedule,
  stored: Results = {},
): Promise<Results> {
  const { offered, problem: _, ...results } = stored;
  if (!offered) return results;
  if (offered.number === active?.number) return { ...results, offered };
  const run = await user.records.get(OccurrenceRecord, historyOf(agent, id) + sortable(offered.number));
  return run?.value.status === 'succeeded'
    ? { known: offered.snapshot, handledFor: offered.instruction }
    : results;
}
