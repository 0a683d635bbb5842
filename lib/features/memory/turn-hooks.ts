import { findAgent } from '../../core/accounts/agents.ts';
import type {
  CompactContext,
  Contribution,
  EndContext,
  LoadContext,
  WakeContext,
} from '../../core/runs/contexts.ts';
import { putPendingRequests } from '../../core/runs/handoff-requests.ts';
import { askForIndexing, conversationSource, putChange } from '../../core/workspace/change-log.ts';
import { HANDOFF } from '../../core/workspace/memory-files.ts';
import { awaitedLater } from '../../platform/awaited-later.ts';
import { isOutage } from '../../platform/fault.ts';
import { errorFields } from '../../platform/log.ts';
import { flush, flushWhenIdle, skipFlush } from './flush.ts';
import { glanceAtHandoff, type HandoffGlance } from './handoff.ts';
import { summariseWhenIdle } from './idle-summary.ts';
import { glanceAtIndex, type IndexView, wakeIndexer } from './indexing/index-state.ts';
import { openingNotes } from './opening-notes.ts';
import { recall } from './recall.ts';
import { summarise } from './summary.ts';
import { type MemorySwitches, switchesOf } from './switches.ts';
import { logTurn } from './turn-log.ts';

/** Any further batches are left to the flush job, so that the user is not kept waiting. */
const MAX_FLUSHES_IN_A_TURN = 5;

/** Each turn postpones the indexer, so it is woken after this many messages even if the conversation never pauses. */
const INDEX_EVERY = 50;

interface Loaded {
  switches: MemorySwitches;
  /** This is not awaited while loading, because recall has a deadline and must not fail the turn. */
  index: Promise<IndexView> | undefined;
  handoff: HandoffGlance | undefined;
}

export async function loadMemory({
  user,
  workspace,
  kind,
  agentRecord,
}: LoadContext): Promise<Loaded | undefined> {
  if (!kind.briefed) return undefined;
  const switches = switchesOf(agentRecord);
  const index =
    switches.index && switches.recall ? awaitedLater(glanceAtIndex(user, agentRecord)) : undefined;
  return { switches, index, handoff: switches.handoff ? await glanceAtHandoff(workspace) : undefined };
}

/** Gives a message the recent notes, the handoff, and whatever a search finds for it. */
export async function remind(
  context: WakeContext,
  loaded: Loaded | undefined,
): Promise<Contribution | undefined> {
  if (!loaded || context.opening?.bare) return undefined;
  const { switches, index, handoff } = loaded;
  const recent = context.opening ? openingNotes(context, switches) : Promise.resolve([]);
  // A turn that a decision resumes has no words to search with.
  const searching = index && !context.message.automatic ? recall(context, index, recent) : undefined;
  const [texts, recalled] = await Promise.all([recent, searching]);
  const isStuck = handoff?.isUsable === false && !context.kind.background;
  return {
    ...recalled,
    notices: [
      ...(recalled?.notices ?? []),
      ...(isStuck ? [context.words.notice('handoff_failed', { path: HANDOFF })] : []),
    ],
    // An epoch opens with the whole handoff. After that, the briefing carries what changes in it.
    briefing: handoff
      ? [{ title: 'Handoff', lines: handoff.lines, shown: context.opening !== undefined }]
      : [],
    notes: [...texts.map((text) => ({ text, trust: 'trusted' as const })), ...(recalled?.notes ?? [])],
  };
}

/** Arranges for a chat turn to be indexed and flushed, and for its requests to reach the handoff. */
export async function rememberTurn(context: EndContext): Promise<Contribution | undefined> {
  const { user, agent, session, runId, messages } = context;
  // A background run has no words of the user's to remember.
  if (context.kind.background) return undefined;
  const last = messages.at(-1);
  const record = await findAgent(user, agent);
  if (!record) return undefined;

  const switches = switchesOf(record.value);
  const log = switches.flush ? await logTurn(context) : [];
  if (!last) return { writes: log };
  const writes = [
    ...log,
    ...messages.map(({ position }) =>
      putChange(user, agent, conversationSource(session, position), runId, true),
    ),
    askForIndexing(user, agent),
    ...(switches.compaction ? summariseWhenIdle(context, last.position) : []),
    ...(switches.handoff ? putPendingRequests(context) : []),
    // With the flush switched off, its job only writes the handoff's requests.
    ...(switches.flush || switches.handoff ? [flushWhenIdle(user, context, last.position)] : []),
    ...(switches.flush ? [] : [skipFlush(context, last.position)]),
  ];
  if (last.position % INDEX_EVERY === 0) await wakeIndexer(user, agent);
  return { writes };
}

export async function flushAndSummarise(context: CompactContext): Promise<Contribution | undefined> {
  const switches = switchesOf((await findAgent(context.user, context.agent))?.value);
  const flushes = switches.flush && !context.kind.background;
  if (flushes) await flushFirst(context);
  const writes = flushes ? await logTurn(context) : [];
  if (!switches.compaction) return { writes };

  const summary = await summarise(context);
  return summary || context.full
    ? { summary, writes }
    : { writes, notices: [context.words.notice('summary_failed')] };
}

/** The history is kept whatever happens here, and the flush job makes up for a failure. */
async function flushFirst(context: CompactContext): Promise<void> {
  try {
    for (let batch = 0; batch < MAX_FLUSHES_IN_A_TURN; batch++) {
      if ((await flush(context, context.through, false)) !== 'more') return;
    }
  } catch (error) {
    if (isOutage(error)) throw error;
    context.user.log('error', 'flush.failed', { agent: context.agent, ...errorFields(error) });
  }
}
