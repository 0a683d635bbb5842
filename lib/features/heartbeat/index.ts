import { defineFeature } from '../../core/feature.ts';
import { put } from '../../platform/record-type.ts';
import { BEAT, beatEnded } from './beat.ts';
import { checklistBriefing, loadWatched } from './briefing.ts';
import { openChecklist } from './checklist.ts';
import { lookJob } from './look.ts';
import { callHeartbeat, callHeartbeatSoon, LookRecord } from './look-record.ts';
import { readerJob } from './reader.ts';
import { ReaderRecord, ReadingsRecord } from './readings.ts';
import { settleTool } from './settle-tool.ts';
import { HookRecord, SignalReceiptRecord, SignalRecord } from './signals.ts';
import { ActivityRecord, activityKey, HeartbeatRecord } from './state.ts';

/** Wakes the agent when code finds a reason, and only then. */
export default defineFeature({
  name: 'heartbeat',
  dependsOn: ['commitments', 'inbox', 'schedules', 'tasks'],
  tools: [settleTool],
  kinds: [BEAT],
  jobs: [lookJob, readerJob],
  records: [
    HeartbeatRecord,
    LookRecord,
    ReadingsRecord,
    ReaderRecord,
    ActivityRecord,
    HookRecord,
    SignalRecord,
    SignalReceiptRecord,
  ],
  checks: [{ name: 'heartbeat', watch: async ({ workspace }) => (await openChecklist(workspace)).problem }],
  watchedFiles: ['HEARTBEAT.md'],
  routes: () => import('./routes.ts'),
  commands: () => import('./commands.ts'),

  load: loadWatched,

  onWake: async ({ kind, opening }, watched) =>
    kind.briefed && !opening?.bare ? { briefing: [checklistBriefing(watched)] } : undefined,

  async afterRun(context) {
    const { user, agent, kind } = context;
    if (kind.background) return kind.name === BEAT.name ? { writes: await beatEnded(context) } : undefined;
    return {
      writes: [put(ActivityRecord, activityKey(agent), user.clock.now()), callHeartbeatSoon(user, agent)],
    };
  },

  async onChange({ user, agent }) {
    await user.records.commit([callHeartbeat(user, agent)]);
  },

  onRetime: async ({ user, agent }) => [callHeartbeat(user, agent)],
});
