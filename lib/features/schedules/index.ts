import pMap from 'p-map';
import { defineFeature } from '../../core/feature.ts';
import { SCHEDULER } from '../../core/gate/schedules.ts';
import type { RunContext } from '../../core/runs/contexts.ts';
import type { SessionRef } from '../../core/runs/keys.ts';
import { idIn } from '../../core/runs/kinds.ts';
import { leastTrusted } from '../../core/workspace/labels.ts';
import type { Stored } from '../../platform/record-type.ts';
import { INSTRUCTIONS } from '../files/index.ts';
import { cronTool, ScheduleEvent } from './cron-tool.ts';
import { changeSchedule } from './edit.ts';
import { draftMove, fireReminder, fireSchedule } from './fire.ts';
import { checkSchedules } from './health.ts';
import { inspectSchedules } from './inspect.ts';
import { describeLastRun, readLastRun } from './last-run.ts';
import { SCHEDULED, settled } from './occurrences.ts';
import { hasMoved, OccurrenceRecord, type Schedule, ScheduleRecord } from './schedule.ts';
import { keepingNote, keepingSent, SeriesNotesRecord } from './series-notes.ts';
import { reviveMissed } from './setback.ts';
import { disarm, findSchedule, liveSchedules, requireSchedule, saving, scheduleTexts } from './store.ts';
import { checkWatch } from './watch-job.ts';
import { watchNotes } from './watch-news.ts';
import { CheckRecord, ResultsRecord } from './watch-records.ts';

export { labelsOf, type Schedule } from './schedule.ts';
export { liveSchedules } from './store.ts';
export { nextOccurrence, readTiming, type Timing } from './timing.ts';
export { type Audience, stepInWords, timingInWords, weekdaysInWords } from './timing-in-words.ts';

/** The id of the schedule whose own run this is. */
const scheduleOf = ({ session }: SessionRef) => idIn(session, SCHEDULED)?.split('.')[0];

async function ownSchedule(context: RunContext): Promise<Stored<Schedule> | undefined> {
  const id = scheduleOf(context);
  return id === undefined ? undefined : findSchedule(context.user, context.agent, id);
}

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
  dueInPause: [fireReminder],
  jobs: [checkWatch],
  records: [ScheduleRecord, OccurrenceRecord, SeriesNotesRecord, CheckRecord, ResultsRecord],
  checks: [{ name: 'schedules', examine: { run: checkSchedules, healthy: 'Every schedule is armed.' } }],
  events: [ScheduleEvent],
  inspect: inspectSchedules,
  routes: () => import('./routes.ts'),
  commands: () => import('./commands.ts'),
  threadTasks: () => import('./threads.ts'),

  async load(context) {
    const id = scheduleOf(context);
    return id === undefined ? undefined : Promise.all([readLastRun(context, id), watchNotes(context)]);
  },

  // A turn that goes on after an approval was told when its run began.
  async onWake({ message, timezone: zone, trust }, loaded) {
    if (!loaded || message.automatic) return undefined;
    const [last, news] = loaded;
    const seenBy = leastTrusted([trust, ...news.map((note) => note.trust)]);
    return { notes: [...describeLastRun(last, { zone, seenBy }), ...news] };
  },

  async afterTool(_call, result, context) {
    const stored = result.sent === undefined ? undefined : await ownSchedule(context);
    if (!stored || result.sent === undefined) return undefined;
    return {
      ...result,
      writes: [...(result.writes ?? []), await keepingSent(context, stored.value, result.sent)],
    };
  },

  async afterRun(context) {
    const { user, runId, outcome } = context;
    const stored = await ownSchedule(context);
    if (!stored) return undefined;
    const noted = await keepingNote(context, stored.value);
    if (stored.value.active?.runId !== runId) return { writes: noted };
    const { schedule, writes } = await settled(user, stored.value, outcome);
    return { writes: [...noted, ...writes, ...(await saving(user, schedule, stored))] };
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
