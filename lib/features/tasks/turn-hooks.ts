import { answerIn, follows } from '../../core/questions/question.ts';
import type { Contribution, EndContext, WakeContext } from '../../core/runs/contexts.ts';
import { isFault } from '../../platform/fault.ts';
import type { Write } from '../../platform/record-type.ts';
import { messagesSent } from '../inbox/index.ts';
import { end } from './endings.ts';
import type { Ledger } from './ledger.ts';
import { ledgerOf, ownCard } from './sub-agent.ts';
import { seal, transact } from './transact.ts';
import { takeAnswer } from './waits.ts';
import { cardIdOf, withFiles, workEnded } from './work.ts';

/** One message answers at most this many cards, which is what fits in a step's transaction. */
const MAX_ANSWERED = 8;

/** The user's next message in the conversation where a question was put is taken for its answer. */
export async function answerQuestions(ledger: Ledger, context: WakeContext): Promise<Contribution> {
  const text = answerIn(context);
  if (text === undefined) return {};
  const asking = ledger.open
    .filter(({ blockedBy }) => blockedBy.some((wait) => wait.kind === 'answer' && follows(wait, context)))
    .slice(0, MAX_ANSWERED);
  if (asking.length === 0) return {};

  for (const card of asking) takeAnswer(ledger, card, text, 'user');
  const note = `This message has been passed to ${asking.map(({ id }) => id).join(', ')} as the awaited answer. That work goes on in the background.`;
  return { notes: [{ text: note, trust: 'trusted' }], writes: await seal(ledger) };
}

export async function fileOutcome(context: EndContext): Promise<Write[]> {
  const { user, origin, runId, outcome, reply, changed } = context;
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
    await transact(user, origin.replyTo.agent, (ledger) => {
      const spawned = ledger.open.filter(({ createdBy, assignee }) => assignee && createdBy === runId);
      for (const card of spawned) end(ledger, card, { status: 'cancelled', by: 'user' });
    });
  }
  return [];
}
