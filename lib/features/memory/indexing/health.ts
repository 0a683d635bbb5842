import { type Diagnosis, type HealthCheck, mendable } from '../../../core/runs/health-check.ts';
import type { JobContext } from '../../../core/runs/job.ts';
import { HOUR, SECOND, withDeadline } from '../../../platform/clock.ts';
import { switchesOf } from '../switches.ts';
import { viewIndex } from './index-state.ts';
import { reindex } from './indexer.ts';
import { indexStatus } from './status.ts';

export const indexHealth: HealthCheck = {
  name: 'index',
  examine: { run: checkIndex, healthy: 'The index agrees with the files.' },
  // The watch reads only stored records, and never opens the index.
  async watch({ user, agent, record }) {
    if (!switchesOf(record.value).index) return undefined;
    const { state, changes } = await viewIndex(user, agent);
    const stuck =
      changes.some(({ value }) => user.clock.now() - value.at > HOUR) &&
      user.clock.now() - (state?.value.updatedAt ?? 0) > HOUR;
    return state?.value.problem ?? (stuck ? 'Changes have waited over an hour to be indexed.' : undefined);
  },
};

const INDEX_MS = 60 * SECOND;

async function checkIndex(
  { workspace, record, settings, signal }: JobContext,
  fix: boolean,
): Promise<Diagnosis[]> {
  if (!switchesOf(record.value).index) return [];
  const { problems, reranker, deep } = await withDeadline(signal, INDEX_MS, (limited) =>
    indexStatus(workspace, { deep: true, settings }, limited),
  );
  const faults = problems.map(
    (message): Diagnosis => ({ status: 'warning', message, advice: 'See `wakeful memory status`.' }),
  );
  if (reranker?.state === 'failed') {
    const advice = 'Search works without it, and ranks less well. WAKEFUL_RERANK=off stops the tries.';
    faults.push({ status: 'warning', message: reranker.problem, advice });
  }
  if (!deep?.drifted) return faults;
  const message = `${deep.drifted} files or exchanges had changed with no word to the index.`;
  return [...faults, await mendable(fix, message, () => reindex(workspace))];
}
