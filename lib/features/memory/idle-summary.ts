import { z } from 'zod';
import { passageOf } from '../../core/runs/compaction.ts';
import type { EndContext } from '../../core/runs/contexts.ts';
import { carriedFrom } from '../../core/runs/epochs.ts';
import { type Head, HeadRecord } from '../../core/runs/head.ts';
import { type HistoryMessage, historyBetween } from '../../core/runs/history.ts';
import { defineJob, type JobContext } from '../../core/runs/job.ts';
import { readJournal } from '../../core/runs/journal.ts';
import { keys, type SessionRef } from '../../core/runs/keys.ts';
import { withPointers } from '../../core/runs/pointers.ts';
import { cleanSummary, latestSummary, SummaryRecord, summaryKey } from '../../core/runs/summaries.ts';
import { ownedBy } from '../../core/workspace/owned-by.ts';
import { MINUTE } from '../../platform/clock.ts';
import { BOOKKEEPING } from '../../platform/record-policies.ts';
import { check, put, recordType, remove, unchanged, type Write } from '../../platform/record-type.ts';
import { summarise } from './summary.ts';
import { switchesOf } from './switches.ts';

/** No epoch ends for a pause of under an hour, so an earlier summary would more often be made in vain. */
const IDLE_MS = 50 * MINUTE;

/** This many of the latest exchanges stay word for word. */
const KEPT_EXCHANGES = 10;

/** A first summary must replace more text than it may take itself. A later one need only repay its call. */
const WORTHWHILE_CHARS = { first: 5000, later: 2000 };

export const SummariseRecord = recordType(
  'summarise',
  z.object({ agent: z.string(), session: z.string() }),
  BOOKKEEPING,
);

export const summariseKey = ({ agent, session }: SessionRef) => `${ownedBy(agent)}summarise/${session}`;

/** Puts off the summary until the conversation has rested after the message at `position`. */
export function summariseWhenIdle({ user, agent, session, journal }: EndContext, position: number): Write[] {
  const since = journal[0]?.kind === 'opening' ? journal[0].since : position;
  if (position - since < KEPT_EXCHANGES) return [];
  const ref = { agent, session };
  return [put(SummariseRecord, summariseKey(ref), ref, { dueAt: user.clock.now() + IDLE_MS })];
}

/** Readies a summary for the next epoch. If that fails, the epoch carries more, and the next pause tries again. */
export const summaryJob = defineJob(SummariseRecord, async (context, job) => {
  const { user, record, signal } = context;
  const head = (await user.records.get(HeadRecord, keys.head(job.value)))?.value;
  if (head && switchesOf(record.value).compaction) await readySummary(context, job.value, head);
  if (!signal.aborted) await user.records.commit([remove(job.key, unchanged(job))]);
  return undefined;
});

async function readySummary(
  context: JobContext,
  ref: SessionRef,
  { epoch, turn, heard }: Head,
): Promise<void> {
  const { user, record } = context;
  if (!epoch || turn) return;
  const opening = await readJournal(user, ref, { ...epoch, length: Math.min(epoch.length, 1) });
  const latest = await latestSummary(user, ref, epoch, opening);
  const history = await historyBetween(user, ref, latest.since, heard + 1);
  const since = firstKept(history);
  if (since === undefined) return;

  const older = withPointers(ref, history).filter(({ position }) => position < since);
  const passages = carriedFrom(older, since).map(passageOf);
  const earlier = cleanSummary(latest.summary)?.text;
  if (passages.join('').length < WORTHWHILE_CHARS[earlier ? 'later' : 'first']) return;

  // The history before `since` is settled, so the summary holds even if the user comes back meanwhile.
  const text = await summarise({ ...context, earlier, passages });
  if (text === undefined) return;
  await user.records.commit([
    put(SummaryRecord, summaryKey(ref), { conversation: epoch.conversation, since, text }),
    check(record.key, unchanged(record)),
  ]);
}

/** The position from which the history stays word for word. Undefined if all of it does. */
function firstKept(history: HistoryMessage[]): number | undefined {
  const replies = history.filter(
    ({ author, unasked, withdrawn }) => author === 'assistant' && !unasked && !withdrawn,
  );
  const lastSummarised = replies.at(-KEPT_EXCHANGES - 1);
  return lastSummarised && lastSummarised.position + 1;
}
