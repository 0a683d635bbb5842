import type { UserScope } from '../../platform/user-scope.ts';
import type { Feature } from '../../runs/feature.ts';
import { idIn } from '../../runs/kinds.ts';
import { cronTool } from './cron-tool.ts';
import { changeSchedule } from './edit.ts';
import { draftMove, fireSchedule } from './fire.ts';
import { scheduleScrub } from './forget-schedules.ts';
import { SCHEDULED, settled } from './occurrences.ts';
import { hasMoved } from './schedule.ts';
import { findSchedule, liveSchedules, saving } from './store.ts';

export const schedules: Feature = {
  name: 'schedules',
  tools: [cronTool],
  kinds: [SCHEDULED],
  due: [fireSchedule],

  async afterRun({ user, agent, session, runId, outcome }) {
    const [id] = idIn(session, SCHEDULED)?.split('.') ?? [];
    const stored = id === undefined ? undefined : await findSchedule(user, agent, id);
    if (stored?.value.active?.runId !== runId) return undefined;
    const { schedule, writes } = await settled(user, stored.value, outcome);
    return { writes: [...writes, ...(await saving(user, schedule, stored))] };
  },

  scrubs: [scheduleScrub],
};

/** Moves each cron schedule that has no zone of its own to the user's. */
export async function followZone(user: UserScope, agent: string, timezone: string): Promise<void> {
  for (const { value } of await liveSchedules(user, agent)) {
    if (hasMoved(value, timezone))
      await changeSchedule(user, agent, value.id, (stored) => draftMove(user, stored, timezone));
  }
}
