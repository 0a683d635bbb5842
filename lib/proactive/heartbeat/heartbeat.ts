import { put } from '../../platform/record-type.ts';
import type { Feature } from '../../runs/feature.ts';
import { recordScrub } from '../../runs/record-scrub.ts';
import { HookRecord, hooksOf, SignalRecord, signalsOf } from '../signals.ts';
import { BEAT, beatEnded, settleTool } from './beat.ts';
import { readItems } from './items.ts';
import { lookJob } from './look.ts';
import { ActivityRecord, activityKey, callHeartbeat, callHeartbeatSoon } from './state.ts';

/** Wakes the agent when code finds a reason, and only then. */
export const heartbeat: Feature = {
  name: 'heartbeat',
  tools: [settleTool],
  kinds: [BEAT],
  jobs: [lookJob],
  checks: [{ name: 'heartbeat', problem: async ({ workspace }) => (await readItems(workspace)).problem }],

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

  scrubs: [
    recordScrub({
      kind: 'webhook',
      type: HookRecord,
      prefix: hooksOf,
      identify: ({ id, name }) => ({ where: id, title: name }),
      scrub: (hook, scrub) => ({ ...hook, name: scrub(hook.name), instructions: scrub(hook.instructions) }),
    }),
    recordScrub({
      kind: 'webhook',
      type: SignalRecord,
      prefix: signalsOf,
      identify: ({ id }) => ({ where: id }),
      scrub: ({ hook, instructions, body, ...signal }, scrub) => ({
        ...signal,
        hook: scrub(hook),
        instructions: scrub(instructions),
        body: scrub(body),
      }),
    }),
  ],
};
