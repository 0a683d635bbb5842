import { channels } from './channels/channels.ts';
import { connectors } from './connectors/mcp/connectors.ts';
import { shell } from './connectors/shell/shell.ts';
import { web } from './connectors/web/web.ts';
import { doctor } from './doctor/doctor.ts';
import { erasure } from './erasure/erasure.ts';
import { bootstrap } from './files/bootstrap.ts';
import { fileTools } from './files/file-tools.ts';
import { inbox } from './inbox/inbox.ts';
import { memory } from './memory/memory.ts';
import type { Model } from './model/model.ts';
import { toolDefinition } from './model/tool-schema.ts';
import { pauseOf } from './platform/pausing.ts';
import { type Consumer, isBackground, type Platform, type Timer } from './platform/platform.ts';
import { answerTimer, sweep, sweepAfterRestart } from './platform/sweep.ts';
import { commitments } from './proactive/commitments/commitments.ts';
import { heartbeat } from './proactive/heartbeat/heartbeat.ts';
import { nightly } from './proactive/nightly.ts';
import { preferences } from './proactive/preferences.ts';
import { schedules } from './proactive/schedules/schedules.ts';
import { stopJob } from './runs/cancel.ts';
import { changeJob } from './runs/changes.ts';
import { type Feature, type Gate, toolsIn } from './runs/feature.ts';
import { runJob } from './runs/job.ts';
import { WAKE } from './runs/kinds.ts';
import { answerRing } from './runs/loop.ts';
import { recoverMail } from './runs/mailbox.ts';
import { ringForRetry } from './runs/retry.ts';
import type { Settings } from './runs/settings.ts';
import { skills } from './skills/skills.ts';
import { tasks } from './tasks/tasks.ts';
import { uploads } from './transfer/uploads.ts';
import { transplants } from './transplant/transplants.ts';
import { approvals } from './trust/asking.ts';
import { audit } from './trust/audit.ts';
import { meterOf } from './trust/budget/meter.ts';
import { gate as theGate } from './trust/gate.ts';
import { limits } from './trust/limits.ts';

export const FEATURES: Feature[] = [
  fileTools,
  bootstrap,
  skills,
  memory,
  tasks,
  inbox,
  channels,
  heartbeat,
  schedules,
  commitments,
  nightly,
  preferences,
  web,
  shell,
  connectors,
  approvals,
  limits,
  audit,
  uploads,
  transplants,
  doctor,
  erasure,
];

export interface App {
  platform: Platform;
  /** Handles what is due. */
  sweep(): Promise<number>;
  answerTimer(timer: Timer): Promise<void>;
  /** Picks up what the last process on an exclusive platform left unfinished. */
  resume(): Promise<number>;
  /** The consumer of the queue. Only a process that runs turns needs a model. */
  worker(model: Model): Consumer;
}

/** The one place that wires features to a platform. */
export function createApp(
  platform: Platform,
  settings: Settings,
  features = FEATURES,
  gate: Gate = theGate,
): App {
  const jobs = [stopJob, changeJob, ...features.flatMap((feature) => feature.jobs ?? [])];
  const due = [
    recoverMail,
    ringForRetry,
    ...jobs.map((job) => job.due),
    ...features.flatMap((feature) => feature.due ?? []),
  ];
  // All else is in the due index, so during a pause it only waits. The doctor is asked for by its owner, and channels carry chat.
  const essential = [
    recoverMail,
    ringForRetry,
    stopJob.due,
    ...[erasure, doctor, channels].flatMap((one) => [
      ...(one.due ?? []),
      ...(one.jobs ?? []).map((job) => job.due),
    ]),
  ];
  const isPaused = platform.exclusive ? async () => false : pauseOf(platform);
  return {
    platform,
    sweep: async () =>
      (await isPaused()) ? sweep(platform, essential, { only: true }) : sweep(platform, due),
    answerTimer: async (timer) => ((await isPaused()) ? undefined : answerTimer(platform, due, timer)),
    resume: () => sweepAfterRestart(platform, due),
    worker(model) {
      const all = toolsIn(features);
      const tools = new Map(all.map((tool) => [tool.name, tool]));
      const toolDefinitions = all.map(({ name, description, input }) =>
        toolDefinition(name, description, input),
      );
      const kinds = [WAKE, ...features.flatMap((feature) => feature.kinds ?? [])];
      const runtime = {
        meter: meterOf(model, settings),
        gate,
        features,
        kinds,
        tools,
        toolDefinitions,
        settings,
        jobs,
      };
      const reduced = { ...runtime, jobs: jobs.filter((job) => essential.includes(job.due)) };
      return async (ring, shift) => {
        if (!('session' in ring))
          return runJob(platform, (await isPaused()) ? reduced : runtime, ring, shift);
        if (!isBackground(ring.session) || !(await isPaused()))
          await answerRing(platform, runtime, ring, shift);
      };
    },
  };
}
