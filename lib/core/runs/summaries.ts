import { z } from 'zod';
import { recordType } from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { withoutCredentials } from '../../text/credentials.ts';
import { ownedBy } from '../workspace/owned-by.ts';
import type { Epoch } from './head.ts';
import type { Journal, Opening } from './journal.ts';
import type { SessionRef } from './keys.ts';
import { notes } from './notes.ts';

const summariesOf = (agent: string) => `${ownedBy(agent)}summary/`;
export const summaryKey = ({ agent, session }: SessionRef) => summariesOf(agent) + session;

/**
 * A summary of a conversation before the position `since`, which is ready for its next epoch. It has no label, so it may
 * be made only from what a clean context may be shown.
 */
export const SummaryRecord = recordType(
  'summary',
  z.object({ conversation: z.string(), since: z.number(), text: z.string() }),
  // A summary may hold what is being forgotten in other words.
  { forget: { drop: summariesOf }, restore: 'put-back', export: 'none', changes: 'none' },
);

/** The summary that reaches furthest: the one that the epoch opened with, or one that has been made since. */
export async function latestSummary(
  user: UserScope,
  ref: SessionRef,
  epoch: Epoch,
  journal: Journal,
): Promise<Pick<Opening, 'summary' | 'since'>> {
  const ready = (await user.records.get(SummaryRecord, summaryKey(ref)))?.value;
  // After a restore the epoch may have no journal, and the summary that it opened with is then only in this record.
  const least = journal.length === 0 ? epoch.since : epoch.since + 1;
  if (ready?.conversation === epoch.conversation && ready.since >= least)
    return { summary: { text: ready.text, trust: 'trusted' }, since: ready.since };

  const stored = journal[0]?.kind === 'opening' ? journal[0].summary : undefined;
  // A summary that an earlier release made may hold credentials.
  const summary = stored && {
    ...stored,
    text: withoutCredentials(stored.text),
    clean: stored.clean && withoutCredentials(stored.clean),
  };
  return { summary, since: epoch.since };
}

/** A summary as a clean context may be shown it. */
export function cleanSummary(summary: Opening['summary']): Opening['summary'] {
  if (summary?.trust !== 'untrusted') return summary;
  return { text: [summary.clean, notes.summaryWithheld].filter(Boolean).join('\n'), trust: 'trusted' };
}
