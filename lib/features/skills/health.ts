import type { Diagnosis } from '../../core/runs/health-check.ts';
import type { JobContext } from '../../core/runs/job.ts';
import { adviceOn } from '../requirements/index.ts';
import { examineCatalog } from './readiness.ts';

export async function checkSkills(context: JobContext): Promise<Diagnosis[]> {
  const catalog = await examineCatalog(context, context.record.value);
  // Shadowing a lower level's skill is the way to change it, so only a shadowed workspace skill is reported.
  // A bundled skill is not the owner's to mend.
  const flawed = catalog.filter(
    ({ status, problems, shelf }) =>
      problems.length > 0 &&
      shelf.source !== 'bundled' &&
      (status !== 'shadowed' || shelf.source === 'workspace'),
  );

  const advice = {
    broken: 'Mend or delete the file.',
    shadowed: 'Rename or delete one of them.',
    ready: 'It loads as it is. Mend it when you next edit it.',
  };
  return flawed.map(({ status, location, problems, lacks }) => ({
    status: status === 'broken' ? 'error' : 'warning',
    message: `${location}: ${problems.join(' ')}`,
    advice: status === 'incomplete' || status === 'unavailable' ? adviceOn(lacks) : advice[status],
  }));
}
