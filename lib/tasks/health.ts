import { iso } from '../platform/clock.ts';
import { messageOf } from '../platform/fault.ts';
import type { HealthCheck } from '../runs/feature.ts';
import type { JobContext } from '../runs/job.ts';
import { readModelTrouble } from '../runs/model-health.ts';
import { readPromptFiles } from '../workspace/prompt-files.ts';
import type { Check } from './sentinel-report.ts';

const model: HealthCheck = {
  name: 'model',
  async problem({ user }) {
    const trouble = await readModelTrouble(user);
    return trouble && `The last run, at ${iso(trouble.at)}, failed with ${trouble.code}.`;
  },
};

const storage: HealthCheck = {
  name: 'storage',
  problem: async ({ workspace }) =>
    (await readPromptFiles(workspace)).find(({ problem }) => problem)?.problem,
};

export const OWN_CHECKS = [model, storage];

/** The environment sentinel. A check that throws has found its problem. */
export function checkHealth(context: JobContext, last: Check[]): Promise<Check[]> {
  const checks = context.features.flatMap((feature) => feature.checks ?? []);
  return Promise.all(
    checks.map(async ({ name, problem: look }) => {
      const problem =
        (await look(context).catch((error: unknown) => `The check failed. ${messageOf(error)}`)) ?? null;
      const since = last.find((check) => check.name === name)?.since ?? context.user.clock.now();
      return { name, problem, since: problem === null ? null : since };
    }),
  );
}
