import type { Diagnosis } from '../../core/runs/health-check.ts';
import type { JobContext } from '../../core/runs/job.ts';
import { readCatalog } from './catalog.ts';

export async function checkSkills(context: JobContext): Promise<Diagnosis[]> {
  const catalog = await readCatalog(context, context.record.value, { fresh: true });
  // Shadowing a lower level's skill is the way to change it, so only a shadowed workspace skill is reported.
  const flawed = catalog.filter(
    ({ status, problems, shelf }) =>
      problems.length > 0 && (status !== 'shadowed' || shelf.source === 'workspace'),
  );

  const advice = {
    broken: 'Mend or delete the file.',
    unavailable: 'Rewrite it for the tools here and take out its `requires`, or delete it.',
    shadowed: 'Rename or delete one of them.',
    ready: 'It loads as it is. Mend it when you next edit it.',
  };
  return flawed.map(({ status, location, problems }) => ({
    status: status === 'broken' ? 'error' : 'warning',
    message: `${location}: ${problems.join(' ')}`,
    advice: advice[status],
  }));
}
