import pMap from 'p-map';
import type { Agent } from '../../core/accounts/agents.ts';
import { derivedId } from '../../platform/ids.ts';
import { inspector, type Requirement, type SurveyContext } from '../requirements/index.ts';
import type { Schedule } from './schedule.ts';
import { instructionOf } from './watch-input.ts';

const CONCURRENCY = 8;

/** What each schedule's commands and scripts need and the agent lacks, in the order of the schedules. */
export async function lacksOf(
  context: SurveyContext,
  agent: Agent,
  schedules: Schedule[],
): Promise<Requirement[][]> {
  const inspect = await inspector(context, agent);
  return pMap(
    schedules,
    (schedule) => {
      if (schedule.kind === 'reminder') return [];
      const text = instructionOf(schedule);
      return inspect({ stamp: derivedId(text), body: async () => Buffer.from(text) });
    },
    { concurrency: CONCURRENCY },
  );
}
