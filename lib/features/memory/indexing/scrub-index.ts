import type { JobContext } from '../../../core/runs/job.ts';
import { askForIndexing } from '../../../core/workspace/change-log.ts';
import { remove } from '../../../platform/record-type.ts';
import { switchesOf } from '../switches.ts';
import { leased } from './index-lease.ts';
import { indexStateKey, viewIndex } from './index-state.ts';
import { compactIfNeeded } from './indexer.ts';
import { eraseIndex, withIndex } from './open-index.ts';

/**
 * Writes the index afresh from its sources, because deleted rows would stay in LanceDB's files. It keeps only
 * the vectors of lines that are still there. Returns false if another writer has the index.
 */
export async function scrubIndex(context: JobContext): Promise<boolean> {
  const { user, agent, workspace } = context;
  const view = await viewIndex(user, agent);
  if (!switchesOf(view.agent).index) {
    await eraseIndex(user, agent);
    return (await user.records.commit([remove(indexStateKey(agent))])).ok;
  }

  const round = await leased(context, view, () =>
    withIndex(user, view, async ({ index }) => {
      await index.empty();
      await index.notice(workspace, []);
      while (!index.isBuilt) await index.catchUp(workspace);
      await index.vectors?.keepOnly(new Set((await index.lines.texts()).keys()));
      await compactIfNeeded(index);
      return { unembedded: 0, problem: null, behind: false };
    }),
  );
  // A scrubbed line is a new one, and needs a vector.
  await user.records.commit([askForIndexing(user, agent)]);
  return round !== undefined;
}
