import type { Model } from '../model/model.ts';
import { pauseOf } from '../platform/pausing.ts';
import { type Consumer, isBackground, NO_AGENT, type Platform, type Timer } from '../platform/platform.ts';
import { answerTimer, type DueHandler, sweep, sweepAfterRestart } from '../platform/sweep.ts';
import { meterOf } from './budget/meter.ts';
import type { Feature } from './feature.ts';
import { gate as standardGate } from './gate/gate.ts';
import { withCore } from './parts.ts';
import { toolsIn } from './runs/behaviour.ts';
import { type Job, runJob, runUserJob } from './runs/job.ts';
import { answerRing } from './runs/loop.ts';
import type { Settings } from './runs/settings.ts';
import type { Gate } from './runs/tool.ts';
import type { Runtime } from './runs/work.ts';
import { definitionOf } from './runs/work.ts';
import { listenerOf } from './voice/listener.ts';

export interface App {
  platform: Platform;
  /** Handles the records that have fallen due, and returns how many there were. */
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
  given: Feature[],
  gate: Gate = standardGate,
): App {
  const features = withCore(given);
  const [all, inPause] = [workOf(features), workOf(features.filter(({ runsInPause }) => runsInPause))];
  inPause.due.push(...features.flatMap(({ dueInPause = [] }) => dueInPause));
  const userJobs = features.flatMap((feature) => feature.userJobs ?? []);
  for (const { due } of [all, inPause]) due.push(...userJobs.map((job) => job.due));
  const isPaused = pauseOf(platform);

  return {
    platform,
    // What a pause leaves out stays in the due index, so it only waits.
    sweep: async () =>
      (await isPaused()) ? sweep(platform, inPause.due, { only: true }) : sweep(platform, all.due),
    answerTimer: async (timer) =>
      (await isPaused())
        ? answerTimer(platform, inPause.due, timer, { only: true })
        : answerTimer(platform, all.due, timer),
    resume: () => sweepAfterRestart(platform, all.due),

    worker(model) {
      const tools = toolsIn(features);
      const runtime: Omit<Runtime, 'toolDefinitions'> = {
        meter: meterOf(model, settings),
        listen: listenerOf(settings),
        gate,
        features,
        kinds: features.flatMap(({ kinds = [] }) => kinds),
        tools: new Map(tools.map((tool) => [tool.name, tool])),
        settings,
      };
      const defining = platform.sandbox
        .offer()
        .then((offer) => tools.map((tool) => definitionOf(tool, offer, settings)));

      return async (ring, deadline) => {
        if (!('session' in ring)) {
          if (ring.agent === NO_AGENT) return runUserJob(platform, userJobs, ring, deadline);
          const { jobs } = (await isPaused()) ? inPause : all;
          return runJob(platform, { ...runtime, jobs }, ring, deadline);
        }
        if (!isBackground(ring.session) || !(await isPaused()))
          await answerRing(platform, { ...runtime, toolDefinitions: await defining }, ring, deadline);
      };
    },
  };
}

function workOf(features: Feature[]): { jobs: Job[]; due: DueHandler[] } {
  const jobs = features.flatMap((feature) => feature.jobs ?? []);
  return { jobs, due: [...jobs.map((job) => job.due), ...features.flatMap((feature) => feature.due ?? [])] };
}
