import type { JobContext } from '../../../core/runs/job.ts';
import { MINUTE } from '../../../platform/clock.ts';
import { put, unchanged } from '../../../platform/record-type.ts';
import { mayBeAtWork } from '../../../platform/user-scope.ts';
import {
  type IndexState,
  IndexStateRecord,
  type IndexView,
  indexStateKey,
  NEW_INDEX,
} from './index-state.ts';
import { eraseIndex, withIndex } from './open-index.ts';

/** The lease lasts longer than the indexer function can live, so that two indexers never write one index. */
export const INDEX_LEASE_MS = 6 * MINUTE;

export type Round = Pick<IndexState, 'unembedded' | 'problem'> & { behind: boolean };

/** Runs `work` as the index's only writer, and publishes the result. Returns undefined if another has the lease. */
export async function leased(
  context: JobContext,
  view: IndexView,
  work: () => Promise<Round>,
): Promise<Round | undefined> {
  const { user, agent } = context;
  const key = indexStateKey(agent);
  const before = view.state?.value ?? NEW_INDEX;
  if (mayBeAtWork(user) && (before.leaseUntil ?? 0) > user.clock.now()) return undefined;
  const leaseUntil = user.clock.now() + INDEX_LEASE_MS;
  const lease = await user.records.commit([
    put(IndexStateRecord, key, { ...before, leaseUntil }, { expect: unchanged(view.state) }),
  ]);
  if (!lease.ok) return undefined;

  const release = (state: IndexState) =>
    user.records.commit([
      put(IndexStateRecord, key, { ...state, leaseUntil: null }, { expect: unchanged(lease) }),
    ]);
  try {
    const round = await work();
    const published = await withIndex(user, view, async ({ index, folder, publishedAs }) => {
      const files = await folder.publish(before.files);
      const { unembedded, problem } = round;
      const state = {
        ...before,
        revision: user.newId(),
        files,
        embedder: view.embedder?.id ?? null,
        unembedded,
        problem,
      };
      if (!(await release({ ...state, updatedAt: user.clock.now() })).ok) return undefined;
      publishedAs(state.revision);
      await folder.prune(files);
      return { ...round, behind: round.behind || !index.isBuilt };
    });
    // The lease is lost only when the agent is deleted, and then nothing of its index may stay.
    if (!published) await eraseIndex(user, agent);
    return published;
  } catch (error) {
    await release(before).catch(() => undefined);
    throw error;
  }
}
