import pMap from 'p-map';
import type { Agent } from '../../core/accounts/agents.ts';
import { derivedId } from '../../platform/ids.ts';
import { type Requirement, type SurveyContext, surveyor, unmetFor } from '../requirements/index.ts';
import type { Schedule } from './schedule.ts';

const CONCURRENCY = 8;

/** What each schedule's commands and scripts need and the agent lacks, in the order of the schedules. */
export async function lacksOf(
  context: SurveyContext,
  agent: Agent,
  schedules: Schedule[],
): Promise<Requirement[][]> {
  const [survey, unmet] = await Promise.all([
    surveyor(context, agent),
    unmetFor({ ...context, agent: agent.id }),
  ]);
  return pMap(
    schedules,
    async ({ kind, text }) =>
      kind === 'reminder'
        ? []
        : unmet(await survey({ stamp: derivedId(text), body: async () => Buffer.from(text) })),
    { concurrency: CONCURRENCY },
  );
}
