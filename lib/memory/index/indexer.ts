import { findAgent, isHeld } from '../../accounts/agents.ts';
import { MINUTE, SECOND, unlessAborted, withDeadline } from '../../platform/clock.ts';
import type { Embedder } from '../../platform/embedder.ts';
import { messageOf } from '../../platform/fault.ts';
import { put, remove, type Stored, unchanged } from '../../platform/record-type.ts';
import { MAX_TRANSACTION_WRITES } from '../../platform/table.ts';
import { defineJob, type JobContext } from '../../runs/job.ts';
import { IndexingRecord, putChange } from '../../workspace/change-log.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { armDream } from '../dreaming/schedule.ts';
import { switchesOf } from '../switches.ts';
import { isMostlyLatin } from '../terms.ts';
import {
  type IndexState,
  IndexStateRecord,
  type IndexView,
  indexStateKey,
  MAX_CHANGES,
  NEW_INDEX,
  viewIndex,
  wakeIndexer,
} from './index-state.ts';
import type { MemoryIndex } from './memory-index.ts';
import { eraseIndex, withIndex } from './open-index.ts';

/** One round's work. The agent's other jobs get their turn between rounds. */
const ROUND_MS = 20 * SECOND;

/** Longer than the indexer function can live, so that two never write one index. */
export const INDEX_LEASE_MS = 6 * MINUTE;

/** A write that has not landed by now never will. */
const LANDING_MS = MINUTE;

const EMBED_BATCH = 32;
const EMBED_BATCH_MS = MINUTE;

/** After these, a failing embedder is left alone until something changes or someone searches. */
const RETRY_DELAYS_MS = [MINUTE, 10 * MINUTE, 60 * MINUTE];

/** A cold function fetches each file, and two manifests. */
const MAX_FILES = 30;

type Indexing = Stored<{ agent: string; failures: number }>;

export const indexer = defineJob(IndexingRecord, runIndexer, { onRestart: true });

/** A change to this source is the order to start again. */
const REINDEX = ':reindex';

export async function reindex({ user, agent }: Workspace): Promise<void> {
  await user.records.commit([putChange(user, agent, REINDEX, '', true)]);
  await wakeIndexer(user, agent);
}

async function runIndexer(context: JobContext, job: Indexing): Promise<'more' | undefined> {
  const { user, agent, record } = context;
  const view = await viewIndex(user, agent);
  const startedAt = user.clock.now();
  const order = view.changes.find(({ value }) => value.source === REINDEX);
  if (order) {
    await eraseIndex(user, agent);
    await user.records.commit([remove(indexStateKey(agent)), remove(order.key)]);
    return 'more';
  }
  if (!switchesOf(record.value).index) {
    await eraseIndex(user, agent);
    await user.records.commit([remove(indexStateKey(agent))]);
    await armDream(
      context,
      view.changes.map(({ value }) => value.source),
    );
    return conclude(context, job, view, { more: false, startedAt });
  }
  const published = await leased(context, view, () => indexRound(context, view));
  if (!published) return undefined;
  const { unembedded, problem, behind } = published;
  // Changes are cleared only once all of them are in.
  if (behind) return 'more';
  return conclude(context, job, view, {
    more: unembedded > 0 && problem === null,
    failed: problem !== null,
    startedAt,
  });
}

export type Round = Pick<IndexState, 'unembedded' | 'problem'> & { behind: boolean };

/** Runs `work` as the index's one writer, and publishes what it leaves. Undefined if another has the lease. */
export async function leased(
  context: JobContext,
  view: IndexView,
  work: () => Promise<Round>,
): Promise<Round | undefined> {
  const { user, agent } = context;
  const key = indexStateKey(agent);
  const before = view.state?.value ?? NEW_INDEX;
  if (!user.exclusive && (before.leaseUntil ?? 0) > user.clock.now()) return undefined;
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
    return await withIndex(user, view, async ({ index, folder, publishedAs }) => {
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
  } catch (error) {
    await release(before).catch(() => undefined);
    throw error;
  }
}

function indexRound(context: JobContext, view: IndexView): Promise<Round> {
  const { user, workspace } = context;
  return withDeadline(context.signal, ROUND_MS, async (signal) => {
    let behind = true;
    for (let first = true; behind && (first || !signal.aborted); first = false) {
      behind = await withIndex(user, view, async ({ index }) => {
        if (first || !index.isBuilt) await index.notice(workspace, view.changes);
        await index.catchUp(workspace);
        return index.stale.size > 0;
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

/** The index is free for searches while the embedder works. */
async function embedMissing(context: JobContext, view: IndexView, embedder: Embedder, round: AbortSignal) {
  const { user } = context;
  const missing = await withIndex(user, view, async ({ index }) => {
    const [texts, known] = [await index.lines.texts(), await index.vectors?.hashes()];
    // Vectors of lines that are gone would crowd the nearest neighbours.
    const orphans = [...(known ?? [])].filter((hash) => !texts.has(hash)).length;
    if (orphans > texts.size / 4) await index.vectors?.keepOnly(new Set(texts.keys()));
    return [...texts].filter(
      ([hash, text]) => !known?.has(hash) && (!embedder.profile.latinOnly || isMostlyLatin(text)),
    );
  });
  const vectors: Float32Array[] = [];
  let problem: string | null = null;
  try {
    if (missing.length > 0) await unlessAborted(round, embedder.ready());
    while (vectors.length < missing.length && !round.aborted && !(await isForgetting(context))) {
      const texts = missing.slice(vectors.length, vectors.length + EMBED_BATCH).map(([, text]) => text);
      vectors.push(
        ...(await withDeadline(context.signal, EMBED_BATCH_MS, (signal) =>
          embedder.embed(texts, 'passage', signal),
        )),
      );
    }
  } catch (error) {
    problem = context.signal.aborted ? null : messageOf(error);
  }
  const hashes = missing.slice(0, vectors.length).map(([hash]) => hash);
  await withIndex(user, view, async ({ index }) => index.vectors?.add(hashes, vectors));
  return { unembedded: missing.length - vectors.length, problem };
}

async function isForgetting({ user, agent }: JobContext): Promise<boolean> {
  const record = await findAgent(user, agent);
  return !record || isHeld(record.value);
}

export async function compactIfNeeded(index: MemoryIndex): Promise<void> {
  if ((await index.fileCount()) <= MAX_FILES && !(await index.vectors?.isLagging())) return;
  await index.lines.compact();
  await index.vectors?.compact();
}

/** Clears the changes that were read, and decides when the indexer runs next. */
async function conclude(
  { user }: JobContext,
  job: Indexing,
  { changes }: IndexView,
  { more, failed = false, startedAt }: { more: boolean; failed?: boolean; startedAt: number },
): Promise<'more' | undefined> {
  const done = changes.filter(({ value }) => value.landed || startedAt - value.at >= LANDING_MS);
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
