import { z } from 'zod';
import { HOUR, SECOND } from '../../../platform/clock.ts';
import { derivedId } from '../../../platform/ids.ts';
import { BOOKKEEPING } from '../../../platform/record-policies.ts';
import { put, recordType, remove, unchanged } from '../../../platform/record-type.ts';
import type { AgentContext, Contribution } from '../../runs/contexts.ts';
import { defineJob } from '../../runs/job.ts';
import { ownedBy } from '../../workspace/owned-by.ts';
import { dropOldJournals } from './old-journals.ts';
import { dropOldVersions } from './old-versions.ts';
import { slimRuns } from './slim-runs.ts';

const EVERY_MS = 6 * HOUR;

/** The agent's other jobs get their turn between rounds. */
const ROUND_MS = 20 * SECOND;

export const TidyRecord = recordType('tidy', z.object({ agent: z.string() }), BOOKKEEPING);

/** Each agent has its own fixed times, so later turns do not put the job off for ever, and users do not come at once. */
export async function askForTidying({ user, agent }: AgentContext): Promise<Contribution> {
  const offset = Number.parseInt(derivedId(user.id, agent).slice(0, 8), 16) % EVERY_MS;
  const dueAt = Math.ceil((user.clock.now() - offset) / EVERY_MS) * EVERY_MS + offset;
  return { writes: [put(TidyRecord, `${ownedBy(agent)}tidy`, { agent }, { dueAt })] };
}

/**
 * Removes what nothing reads any more. No step goes by the age of what it removes, so a wrong clock loses nothing, and
 * each can be cut short and run again.
 */
export const tidyJob = defineJob(TidyRecord, async (context, job) => {
  const signal = AbortSignal.any([context.signal, AbortSignal.timeout(ROUND_MS)]);
  for (const step of [dropOldJournals, slimRuns, dropOldVersions]) {
    if ((await step({ ...context, signal })) === 'more') return 'more';
  }
  await context.user.records.commit([remove(job.key, unchanged(job))]);
  return undefined;
});
