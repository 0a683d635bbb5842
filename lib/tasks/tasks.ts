import { messagesSent } from '../inbox/inbox.ts';
import { isFault } from '../platform/fault.ts';
import type { Write } from '../platform/record-type.ts';
import type { Contribution, EndContext, Feature, WakeContext } from '../runs/feature.ts';
import { noteModelHealth } from '../runs/model-health.ts';
import { briefing, subAgentBriefing } from './briefing.ts';
import { capture } from './capture.ts';
import { end } from './endings.ts';
import { cardScrubs, forgetCards } from './forget-cards.ts';
import { OWN_CHECKS } from './health.ts';
import { Ledger } from './ledger.ts';
import { reviewJob } from './review.ts';
import { sentinelJob } from './sentinel.ts';
import { callSentinel, readReport } from './sentinel-report.ts';
import { spawnTool } from './spawn-tool.ts';
import { ledgerOf, noteActivity, ownCard, refuseIfStopped, SUB_AGENT } from './sub-agent.ts';
import { taskTool } from './task-tool.ts';
import { seal, transact } from './transact.ts';
import { takeAnswer } from './waits.ts';
import { cardIdOf, withFiles, workEnded } from './work.ts';

/** One message answers this many cards, which is what fits in a step's transaction. */
const MAX_ANSWERED = 8;

/** The task ledger, kept by code around each run, whatever the model does in it. */
export const tasks: Feature = {
  name: 'tasks',
  tools: [taskTool, spawnTool],
  kinds: [SUB_AGENT],
  jobs: [sentinelJob, reviewJob],
  extractors: [capture],
  checks: OWN_CHECKS,

  async onWake(context) {
    const { user, agent, kind, bare } = context;
    const [ledger, report] = await Promise.all([
      ledgerOf(context),
      kind.briefed ? readReport(user, agent) : undefined,
    ]);
    const own = cardIdOf(context);
    if (own) return { briefing: subAgentBriefing(ledger, own, context) };
    const answered =
      kind.background || context.textTrust === 'untrusted' ? {} : await answerQuestions(ledger, context);
    return { ...answered, briefing: kind.briefed && !bare ? briefing(ledger, report, context) : [] };
  },

  beforeTool: (_, context) => refuseIfStopped(context),

  async afterTool(call, result, context) {
    // These two are about to change the ledger themselves.
    if (cardIdOf(context) && call.tool !== taskTool && call.tool !== spawnTool)
      await noteActivity(call, result, context);
    return undefined;
  },

  async afterRun(context) {
    const { user, agent, outcome } = context;
    const [health, writes] = await Promise.all([noteModelHealth(user, outcome), fileOutcome(context)]);
    return { writes: [...writes, ...health, ...(health.length > 0 ? [callSentinel(user, agent)] : [])] };
  },

  async onChange({ user, agent }) {
    const waits = (await Ledger.read(user, agent)).open.flatMap(({ blockedBy }) => blockedBy);
    if (waits.some(({ kind }) => kind === 'file' || kind === 'approval'))
      await user.records.commit([callSentinel(user, agent)]);
  },

  scrubs: cardScrubs,
  onForget: forgetCards,
};

/** The user's next message in the conversation where a question was put is taken for its answer. */
async function answerQuestions(
  ledger: Ledger,
  { session, position, text }: WakeContext,
): Promise<Contribution> {
  const asking = ledger.open
    .filter(({ blockedBy }) =>
      blockedBy.some((wait) => wait.kind === 'answer' && wait.session === session && wait.after < position),
    )
    .slice(0, MAX_ANSWERED);
  if (asking.length === 0) return {};
  for (const card of asking) takeAnswer(ledger, card, text, 'user');
  const note = `This message has been passed to ${asking.map(({ id }) => id).join(', ')} as the awaited answer. That work goes on in the background.`;
  return { notes: [{ text: note, trust: 'trusted' }], writes: await seal(ledger) };
}

async function fileOutcome(context: EndContext): Promise<Write[]> {
  const { user, errand, runId, outcome, reply, changed } = context;
  if (cardIdOf(context)) {
    const ledger = await ledgerOf(context);
    const own = ownCard(ledger, context);
    if (!own) return [];
    const card = ledger.change(own, { files: withFiles(own, changed) }, 'system');
    await workEnded(ledger, card, { ...context, told: messagesSent(context).includes(reply) });
    // If the card's agent is held, its sentinel reads the outcome from the run afterwards.
    return seal(ledger).catch((error: unknown) =>
      isFault(error, 'forgetting', 'not_found') ? [] : Promise.reject(error),
    );
  }
  // Cancelling a turn cancels what it handed on. That is safe to repeat, so it need not share the turn's transaction.
  if (outcome.status === 'cancelled') {
    await transact(user, errand.replyTo.agent, (ledger) => {
      const spawned = ledger.open.filter(({ createdBy, assignee }) => assignee && createdBy === runId);
      for (const card of spawned) end(ledger, card, { status: 'cancelled', by: 'user' });
    });
  }
  return [];
}
