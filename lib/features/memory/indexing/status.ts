import { keys } from '../../../core/runs/keys.ts';
import { MailRecord } from '../../../core/runs/mailbox.ts';
import type { Settings } from '../../../core/runs/settings.ts';
import { conversationSource } from '../../../core/workspace/change-log.ts';
import type { Workspace } from '../../../core/workspace/workspace.ts';
import { iso, unlessAborted } from '../../../platform/clock.ts';
import type { EmbedderState } from '../../../platform/embedder.ts';
import { messageOf } from '../../../platform/fault.ts';
import { mayBeAtWork, ports } from '../../../platform/user-scope.ts';
import { assertSearchable, switchesOf } from '../switches.ts';
import { type IndexView, viewIndex, wakeIndexer } from './index-state.ts';
import { withIndex } from './open-index.ts';
import { type RerankerStatus, triedReranker } from './reranker-status.ts';
import { conversationOf } from './rows.ts';

const MAX_PROBLEMS = 20;

export interface IndexStatus {
  /** The number of changed sources and of lines that wait for a vector. It is 0 when every write is indexed. */
  pending: number;
  mode: 'hybrid' | 'keyword';
  embedder: ({ id: string } & EmbedderState) | null;
  reranker: RerankerStatus | null;
  files: number;
  exchanges: number;
  lines: number;
  problems: string[];
  updatedAt: string | null;
  deep?: { drifted: number; vectors: number; vectorIndex: boolean; embedderWorks: boolean | null };
}

/**
 * Reports on the index, and wakes the indexer if it has work. `deep` also compares every source with the index,
 * and tries the embedder and the reranker.
 */
export async function indexStatus(
  workspace: Workspace,
  { deep, settings }: { deep: boolean; settings: Settings },
  signal: AbortSignal,
): Promise<IndexStatus> {
  const { user, agent } = workspace;
  const view = await viewIndex(user, agent);
  assertSearchable(view);
  const { embedder, changes } = view;
  const state = view.state?.value;

  const { unread, details, ...counts } = await withIndex(user, view, async ({ index, repaired }) => {
    await index.notice(workspace, changes);
    await index.catchUp(workspace);
    const before = new Set([...index.changed, ...index.stale]);
    // A message is logged for the index only once it has been answered.
    const waiting = deep ? await user.records.list(MailRecord, { prefix: keys.mailboxes(agent) }) : [];
    for (const { value } of waiting) before.add(conversationSource(value.session, value.position));
    if (deep) await index.distrustAll(workspace);
    while (deep && index.stale.size > 0 && !signal.aborted) await index.catchUp(workspace);

    const headers = [...index.sources.values()];
    const exchanges = headers.filter(({ source }) => conversationOf(source)).length;
    return {
      unread:
        new Set([...changes.map(({ value }) => value.source), ...index.changed, ...index.stale]).size +
        index.outdated,
      files: headers.length - exchanges,
      exchanges,
      lines: headers.reduce((sum, { units }) => sum + units, 0),
      problems: [
        ...(repaired ? ['The index was damaged, and is being rebuilt.'] : []),
        ...headers.flatMap(({ problem }) => problem || []),
      ],
      details: deep && {
        drifted: [...index.changed].filter((source) => !before.has(source)).length,
        vectors: (await index.vectors?.hashes())?.size ?? 0,
        vectorIndex: (await index.vectors?.isIndexed()) ?? false,
      },
    };
  });

  const reranker = switchesOf(view.agent).vectors ? ports.reranker(user) : undefined;
  const [failure, tried] = await Promise.all([
    deep ? embedderFailure(view, signal) : state?.problem,
    deep && reranker
      ? triedReranker(reranker, { user, agent, settings, background: false }, signal)
      : undefined,
  ]);
  const outdated = counts.lines > 0 && state?.embedder !== (embedder?.id ?? null);
  // Lines that a failing embedder cannot take are a problem, and not something to wait for.
  const pending = unread + (outdated ? counts.lines : state?.problem ? 0 : (state?.unembedded ?? 0));
  const isIndexerIdle = (state?.leaseUntil ?? 0) <= user.clock.now() || !mayBeAtWork(user);
  if (isIndexerIdle && (pending > 0 || (deep && state?.problem && !failure))) await wakeIndexer(user, agent);

  return {
    ...counts,
    pending,
    mode: embedder && !failure ? 'hybrid' : 'keyword',
    embedder: embedder ? { id: embedder.id, ...embedder.state() } : null,
    reranker: tried ?? (reranker ? { id: reranker.id, ...reranker.state() } : null),
    problems: [...(failure ? [failure] : []), ...counts.problems].slice(0, MAX_PROBLEMS),
    updatedAt: state?.updatedAt ? iso(state.updatedAt) : null,
    ...(details && { deep: { ...details, embedderWorks: embedder ? !failure : null } }),
  };
}

async function embedderFailure({ embedder }: IndexView, signal: AbortSignal): Promise<string | undefined> {
  try {
    const answered = embedder && (await unlessAborted(signal, embedder.embed(['A test.'], 'query', signal)));
    return embedder && !answered ? 'The embedder did not answer in time.' : undefined;
  } catch (error) {
    return messageOf(error);
  }
}
