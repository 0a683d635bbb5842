import { defineJob, type JobContext } from '../../../core/runs/job.ts';
import { IndexingRecord, putChange } from '../../../core/workspace/change-log.ts';
import type { Workspace } from '../../../core/workspace/workspace.ts';
import { MINUTE, SECOND, withDeadline } from '../../../platform/clock.ts';
import { fairLimit } from '../../../platform/fair-limit.ts';
import { put, remove, type Stored, unchanged } from '../../../platform/record-type.ts';
import { MAX_TRANSACTION_WRITES } from '../../../platform/table.ts';
import { armDream } from '../dreaming/schedule.ts';
import { switchesOf } from '../switches.ts';
import { embedMissing } from './embed-lines.ts';
import { leased, type Round } from './index-lease.ts';
import { type IndexView, indexStateKey, MAX_CHANGES, viewIndex, wakeIndexer } from './index-state.ts';
import type { MemoryIndex } from './memory-index.ts';
import { eraseIndex, withIndex } from './open-index.ts';

/** How long one round of indexing may take. The agent's other jobs get their turn between rounds. */
const ROUND_MS = 20 * SECOND;

/** A write that has not landed this long after its change was logged never will. */
const LANDING_MS = MINUTE;

/**
 * The waits between retries. After the last, a failing embedder is left alone until something changes or someone
 * searches.
 */
const RETRY_DELAYS_MS = [MINUTE, 10 * MINUTE, 60 * MINUTE];

/**
 * The index is compacted above this many data files. A cold function fetches each of them, with two manifests
 * and the ten or so files of the search indexes.
 */
const MAX_DATA_FILES = 20;

type Indexing = Stored<{ agent: string; failures: number }>;

/** Indexing keeps a core busy, so running more than one indexer at once would only make the process's chats wait. */
const inTurn = fairLimit({ total: 1, each: 1 });

export const indexer = defineJob(
  IndexingRecord,
  (context, job) => inTurn(context.user.id, () => runIndexer(context, job)),
  {
    onRestart: true,
  },
);

/** Logging a change to this made-up source asks the indexer to rebuild the index. */
const REINDEX = ':reindex';

export async function reindex({ user, agent }: Workspace): Promise<void> {
  await user.records.commit([putChange(user, agent, REINDEX, '', true)]);
  await wakeIndexer(user, agent);
}

async function runIndexer(context: JobContext, job: Indexing): Promise<'more' | undefined> {
  const { user, agent, record } = context;
  const view = await viewIndex(user, agent);
  const startedAt = user.clock.now();
  const reindexRequest = view.changes.find(({ value }) => value.source === REINDEX);
  if (reindexRequest) {
    await eraseIndex(user, agent);
    await user.records.commit([remove(indexStateKey(agent)), remove(reindexRequest.key)]);
    return 'more';
  }

  if (!switchesOf(record.value).index) {
    await eraseIndex(user, agent);
    await user.records.commit([remove(indexStateKey(agent))]);
    await armDream(
      context,
      view.changes.map(({ value }) => value.source),
    );
    return finishRound(context, job, view, { more: false, startedAt });
  }

  const published = await leased(context, view, () => indexRound(context, view));
  if (!published) return undefined;
  const { unembedded, problem, behind } = published;
  // Changes are cleared only once all of them are in the index.
  if (behind) return 'more';
  return finishRound(context, job, view, {
    more: unembedded > 0 && problem === null,
    failed: problem !== null,
    startedAt,
  });
}

function indexRound(context: JobContext, view: IndexView): Promise<Round> {
  const { user, workspace } = context;
  return withDeadline(context.signal, ROUND_MS, async (signal) => {
    let behind = true;
    for (let first = true; behind && (first || !signal.aborted); first = false) {
      behind = await withIndex(user, view, async ({ index }) => {
        if (first || !index.isBuilt) await index.notice(workspace, view.changes);
        if (index.stale.size === 0) index.renewBatch();
        await index.catchUp(workspace);
        return index.stale.size + index.outdated > 0;
      });
    }

    const changed = await withIndex(user, view, async ({ index }) => [...index.changed]);
    await armDream(context, [...changed, ...view.changes.map(({ value }) => value.source)]);

    const embedded =
      view.embedder && !behind
        ? await embedMissing(context, view, view.embedder, signal)
        : { unembedded: 0, problem: null };
    await withIndex(user, view, async ({ index }) => {
      for (const name of changed) index.changed.delete(name);
      await compactIfNeeded(index);
    });
    return { ...embedded, behind };
  });
}

export async function compactIfNeeded(index: MemoryIndex): Promise<void> {
  const isFragmented = (await index.dataFileCount()) > MAX_DATA_FILES;
  if (isFragmented) await index.lines.compact();
  if (isFragmented || (await index.vectors?.isLagging())) await index.vectors?.compact();
}

/** Clears the changes that were read, and decides when the indexer runs next. */
async function finishRound(
  { user }: JobContext,
  job: Indexing,
  { changes }: IndexView,
  { more, failed = false, startedAt }: { more: boolean; failed?: boolean; startedAt: number },
): Promise<'more' | undefined> {
  const done = changes.filter(({ value }) => value.landed || startedAt - value.at >= LANDING_MS);
  if (done.length > 0)
    user.log('info', 'index.caught_up', {
      agent: job.value.agent,
      changes: done.length,
      lagMs: user.clock.now() - Math.min(...done.map(({ value }) => value.at)),
    });

  const landing = done.length < changes.length;
  for (let start = 0; start < done.length; start += MAX_TRANSACTION_WRITES) {
    const some = done.slice(start, start + MAX_TRANSACTION_WRITES);
    more =
      !(await user.records.commit(some.map((change) => remove(change.key, unchanged(change))))).ok || more;
  }
  if (more || done.length === MAX_CHANGES) return 'more';

  const failures = failed ? job.value.failures + 1 : 0;
  const delay = landing ? LANDING_MS : RETRY_DELAYS_MS[failures - 1];
  const options = { expect: unchanged(job), dueAt: user.clock.now() + (delay ?? 0) };
  await user.records.commit([
    delay
      ? put(IndexingRecord, job.key, { ...job.value, failures }, options)
      : remove(job.key, unchanged(job)),
  ]);
  return undefined;
}
