import pMap from 'p-map';
import { defineFeature } from '../../core/feature.ts';
import { SCHEDULER } from '../../core/gate/schedules.ts';
import { idIn } from '../../core/runs/kinds.ts';
import { INSTRUCTIONS } from '../files/index.ts';
import { cronTool, ScheduleEvent } from './cron-tool.ts';
import { changeSchedule } from './edit.ts';
import { draftMove, fireSchedule } from './fire.ts';
import { checkSchedules } from './health.ts';
import { SCHEDULED, settled } from './occurrences.ts';
import { hasMoved, OccurrenceRecord, ScheduleRecord } from './schedule.ts';
import { reviveMissed } from './setback.ts';
import { disarm, findSchedule, liveSchedules, requireSchedule, saving, scheduleTexts } from './store.ts';

export { labelsOf, type Schedule } from './schedule.ts';
export { liveSchedules } from './store.ts';
export { nextOccurrence, readTiming } from './timing.ts';

/** Reminders and recurring work. */
export default defineFeature({
  name: 'schedules',
  dependsOn: ['files', 'requirements'],
  provides: [
    INSTRUCTIONS.add(scheduleTexts),
    SCHEDULER.add({
      kind: SCHEDULED.name,
      find: async ({ user, agent }, id) => (await findSchedule(user, agent, id))?.value,
      require: async ({ user, agent }, idOrName) => (await requireSchedule(user, agent, idOrName)).value,
    }),
  ],
  uses: ['timers'],
  tools: [cronTool],
  capabilities: ['schedules'],
  kinds: [SCHEDULED],
  due: [fireSchedule],
  records: [ScheduleRecord, OccurrenceRecord],
  checks: [{ name: 'schedules', examine: { run: checkSchedules, healthy: 'Every schedule is armed.' } }],
  events: [ScheduleEvent],
  routes: () => import('./routes.ts'),
  commands: () => import('./commands.ts'),

  async afterRun({ user, agent, session, runId, outcome }) {
    const [id] = idIn(session, SCHEDULED)?.split('.') ?? [];
    const stored = id === undefined ? undefined : await findSchedule(user, agent, id);
    if (stored?.value.active?.runId !== runId) return undefined;
    const { schedule, writes } = await settled(user, stored.value, outcome);
    return { writes: [...writes, ...(await saving(user, schedule, stored))] };
  },

  // A cron schedule that has no zone of its own moves to the user's.
  async onRetime({ user, agent }, { timezone }) {
    for (const { value } of await liveSchedules(user, agent)) {
      if (hasMoved(value, timezone))
        await changeSchedule(user, agent, value.id, (stored) => draftMove(user, stored, timezone));
    }
    return [];
  },

  onClockSetback: ({ user, agent }, setback) => reviveMissed(user, agent, setback),

  async beforeDeleteAgent({ user, agent }) {
    await pMap(await liveSchedules(user, agent), (schedule) => disarm(user, schedule), { concurrency: 8 });
  },
});
