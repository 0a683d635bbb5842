import { checksIn } from '../../core/runs/health-check.ts';
import type { JobContext } from '../../core/runs/job.ts';
import { messageOf } from '../../platform/fault.ts';
import type { Check } from './sentinel-report.ts';

/** The environment sentinel, which runs each feature's health watch. A watch that throws counts as a problem. */
export function checkHealth(context: JobContext, last: Check[]): Promise<Check[]> {
  const checks = checksIn(context.features).flatMap(({ name, watch }) => (watch ? { name, watch } : []));
  return Promise.all(
    checks.map(async ({ name, watch }) => {
      const problem =
        (await watch(context).catch((error: unknown) => `The check failed. ${messageOf(error)}`)) ?? null;
      const since = last.find((check) => check.name === name)?.since ?? context.user.clock.now();
      return { name, problem, since: problem === null ? null : since };
    }),
  );
}
