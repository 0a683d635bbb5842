import { wordsFor } from '../../core/accounts/profile.ts';
import { checksIn } from '../../core/runs/health-check.ts';
import type { JobContext } from '../../core/runs/job.ts';
import { errorFields } from '../../platform/log.ts';
import type { Check } from './sentinel-report.ts';

/** The environment sentinel, which runs each feature's health watch. A watch that throws counts as a problem. */
export function checkHealth(context: JobContext, last: Check[]): Promise<Check[]> {
  const checks = checksIn(context.features).flatMap(({ name, watch }) => (watch ? { name, watch } : []));
  return Promise.all(
    checks.map(async ({ name, watch }) => {
      const failed = async (error: unknown) => {
        context.user.log('error', 'check.failed', { check: name, ...errorFields(error) });
        return (await wordsFor(context.user)).say('task.check_failed');
      };
      const problem = (await watch(context).catch(failed)) ?? null;
      const since = last.find((check) => check.name === name)?.since ?? context.user.clock.now();
      return { name, problem, since: problem === null ? null : since };
    }),
  );
}
