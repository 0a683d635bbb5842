import { findAgent, isHeld } from '../../core/accounts/agents.ts';
import { readProfile } from '../../core/accounts/profile.ts';
import type { BriefingSection } from '../../core/runs/briefing.ts';
import type {
  CompactContext,
  Contribution,
  EndContext,
  LoadContext,
  WakeContext,
} from '../../core/runs/contexts.ts';
import { askForIndexing, conversationSource, putChange } from '../../core/workspace/change-log.ts';
import { HANDOFF } from '../../core/workspace/memory-files.ts';
import { awaitedLater } from '../../platform/awaited-later.ts';
import { isFileFault, isOutage } from '../../platform/fault.ts';
import { errorFields } from '../../platform/log.ts';
import { flush, flushWhenIdle, skipFlush } from './flush.ts';
import { recordRequests, standingBriefing } from './handoff.ts';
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
  standing: BriefingSection['lines'] | undefined;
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
  return { switches, index, standing: switches.handoff ? await standingBriefing(workspace) : undefined };
}

/** Gives a message the recent notes, the handoff, and whatever a search finds for it. */
export async function remind(
  context: WakeContext,
  loaded: Loaded | undefined,
): Promise<Contribution | undefined> {
  if (!loaded || context.opening?.bare) return undefined;
  const { switches, index, standing } = loaded;
  const recent = context.opening ? openingNotes(context, switches) : Promise.resolve([]);
  // A turn that a decision resumes has no words to search with.
  const searching = index && !context.message.automatic ? recall(context, index, recent) : undefined;
  const [texts, recalled] = await Promise.all([recent, searching]);
  return {
    ...recalled,
    // An epoch opens with the whole handoff. After that, the briefing carries what changes in it.
    briefing: standing ? [{ title: 'Handoff', lines: standing, shown: context.opening !== undefined }] : [],
    notes: [...texts.map((text) => ({ text, trust: 'trusted' as const })), ...(recalled?.notes ?? [])],
  };
}

/** Arranges for a chat turn to be indexed and flushed, and notes its requests in the handoff. */
export async function rememberTurn(context: EndContext): Promise<Contribution | undefined> {
  const { user, agent, session, runId, messages } = context;
  // A background run has no words of the user's to remember.
  if (context.kind.background) return undefined;
  const last = messages.at(-1);
  const [record, { timezone }] = await Promise.all([findAgent(user, agent), readProfile(user)]);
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
    switches.flush ? flushWhenIdle(user, context, last.position) : skipFlush(context, last.position),
  ];
  if (last.position % INDEX_EVERY === 0) await wakeIndexer(user, agent);

  try {
    if (switches.handoff && !isHeld(record.value)) await recordRequests(context, timezone);
    return { writes };
  } catch (error) {
    if (!isFileFault(error)) throw error;
    return {
      writes,
      notices: [context.words.notice('handoff_failed', { path: HANDOFF })],
    };
  }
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
