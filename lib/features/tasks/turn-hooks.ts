import type { EndContext } from '../../core/runs/contexts.ts';
import { isFault } from '../../platform/fault.ts';
import type { Write } from '../../platform/record-type.ts';
import { messagesSent } from '../inbox/index.ts';
import { end } from './endings.ts';
import { ledgerOf, ownCard } from './sub-agent.ts';
import { seal, transact } from './transact.ts';
import { cardIdOf, withFiles, workEnded } from './work.ts';

export async function fileOutcome(context: EndContext): Promise<Write[]> {
  const { user, origin, runId, outcome, reply, changed } = context;
  if (cardIdOf(context)) {
    const ledger = await ledgerOf(context);
    const own = ownCard(ledger, context);
    if (!own) return [];
    const card = ledger.change(own, { files: withFiles(own, changed) }, 'system', context.trust);
    await workEnded(ledger, card, { ...context, told: messagesSent(context).includes(reply) });
    // If the card's agent is held, its sentinel reads the outcome from the run afterwards.
    return seal(ledger).catch((error: unknown) =>
      isFault(error, 'forgetting', 'not_found') ? [] : Promise.reject(error),
    );
  }

  // Cancelling a turn cancels what it handed on. That is safe to repeat, so it need not share the turn's transaction.
  if (outcome.status === 'cancelled') {
    await transact(user, origin.replyTo.agent, async (ledger) => {
      const spawned = ledger.open.filter(({ createdBy, assignee }) => assignee && createdBy === runId);
      for (const card of spawned) await end(ledger, card, { status: 'cancelled', by: 'user' });
    });
  }
  return [];
}
