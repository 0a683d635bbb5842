import { findAgent, isHeld } from '../accounts/agents.ts';
import { readProfile } from '../accounts/profile.ts';
import { isFileFault, isOutage } from '../platform/fault.ts';
import { errorFields } from '../platform/log.ts';
import type { CompactContext, Feature } from '../runs/feature.ts';
import { askForIndexing, putChange } from '../workspace/change-log.ts';
import { dreamJob } from './dreaming/dream.ts';
import { flush, flushJob, flushNow, flushWhenIdle, skipFlush } from './flush.ts';
import { recordRequests, standingBriefing } from './handoff.ts';
import { indexHealth } from './index/health.ts';
import { wakeIndexer } from './index/index-state.ts';
import { indexer } from './index/indexer.ts';
import { conversationSource } from './index/rows.ts';
import { openingNotes } from './opening-notes.ts';
import { recall } from './recall.ts';
import { summarise } from './summary.ts';
import { switchesOf } from './switches.ts';
import { memoryGet, memorySearch, sessionsSearch } from './tools.ts';

/** More than this is left to the flush job, so that the user is not kept waiting. */
const MAX_FLUSHES_IN_A_TURN = 5;

/** Each turn puts the indexer off, so in an unbroken run of them it is woken. */
const INDEX_EVERY = 50;

/** Remembering, done by code around each turn, whatever the model does in it. */
export const memory: Feature = {
  name: 'memory',
  tools: [memorySearch, memoryGet, sessionsSearch],
  jobs: [indexer, flushJob, dreamJob],
  checks: [indexHealth],

  async onWake(context) {
    if (context.bare || !context.kind.briefed) return undefined;
    const on = switchesOf(context.agentRecord);
    const opening = context.opensEpoch ? openingNotes(context, on) : Promise.resolve([]);
    const [texts, recalled, standing] = await Promise.all([
      opening,
      on.index && on.recall ? recall(context, opening) : undefined,
      on.handoff ? standingBriefing(context) : [],
    ]);
    return {
      ...recalled,
      briefing: standing,
      notes: [...texts.map((text) => ({ text, trust: 'trusted' as const })), ...(recalled?.notes ?? [])],
    };
  },

  async afterRun(context) {
    const { user, agent, session, runId, messages } = context;
    // What nobody said to the agent is not the user's to remember.
    if (context.kind.background) return undefined;
    const last = messages.at(-1);
    const [record, { timezone }] = await Promise.all([findAgent(user, agent), readProfile(user)]);
    if (!last || !record) return undefined;
    const on = switchesOf(record.value);
    const writes = [
      ...messages.map(({ position }) =>
        putChange(user, agent, conversationSource(session, position), runId, true),
      ),
      askForIndexing(user, agent),
      on.flush ? flushWhenIdle(user, context, last.position) : skipFlush(context, last.position),
    ];
    if (last.position % INDEX_EVERY === 0) await wakeIndexer(user, agent);
    try {
      if (on.handoff && !isHeld(record.value)) await recordRequests(context, timezone);
      return { writes };
    } catch (error) {
      if (!isFileFault(error)) throw error;
      return {
        writes,
        notices: [{ code: 'handoff_failed', message: `The handoff was not updated. ${error.message}` }],
      };
    }
  },

  async onCompact(context) {
    const on = switchesOf((await findAgent(context.user, context.agent))?.value);
    if (on.flush && !context.kind.background) await flushFirst(context);
    if (!on.compaction) return undefined;
    const summary = await summarise(context);
    const message =
      'The conversation is long and could not be summarised. That will be tried again on the next turn.';
    return summary || context.full ? { summary } : { notices: [{ code: 'summary_failed', message }] };
  },

  onReset: async ({ user, ...ref }) => ({ writes: await flushNow(user, ref) }),
};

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
