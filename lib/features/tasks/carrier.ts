import { findAgent } from '../../core/accounts/agents.ts';
import { arrive, type Carrier } from '../../core/lifecycle/carrier.ts';
import type { AgentContext } from '../../core/runs/contexts.ts';
import { Fault } from '../../platform/fault.ts';
import { sortable } from '../../platform/ids.ts';
import { put } from '../../platform/record-type.ts';
import { MAX_TRANSACTION_WRITES } from '../../platform/table.ts';
import { type Card, Face, sourceOf, type Wait } from './card.ts';
import { BLANK, theOwner } from './edit.ts';
import { withFieldLabels } from './labels.ts';
import { Ledger } from './ledger.ts';
import { PortableTask } from './portable.ts';
import { newQuestion } from './questions.ts';
import { ENDINGS, isEnding } from './status.ts';
import { CardRecord, ChangeRecord, taskKeys } from './store.ts';
import { seal } from './transact.ts';

export const taskCarrier: Carrier<PortableTask> = {
  shape: PortableTask,

  async *all({ user, agent }, after = '') {
    const root = taskKeys.cards(agent);
    // Ended cards are exported first, so that no card is seen to wait for an ended one that is yet to come.
    const shelves = [...ENDINGS, 'open' as const].map((shelf) => taskKeys.shelf(agent, shelf));
    const from = shelves.findIndex((shelf) => (root + after).startsWith(shelf));
    for (const [index, shelf] of shelves.entries()) {
      if (index < from) continue;
      for await (const { key, value } of user.records.each(
        CardRecord,
        shelf,
        index === from ? root + after : undefined,
      )) {
        const history = await user.records.list(ChangeRecord, { prefix: taskKeys.history(agent, value.id) });
        const blockedBy = value.blockedBy.filter((wait) => wait.kind !== 'approval');
        const item = {
          ...value,
          blockedBy,
          session: value.origin.replyTo.session,
          fromSession: sourceOf(value) !== undefined,
          history: history.map((one) => one.value),
        };
        yield { position: key.slice(root.length), item };
      }
    }
  },

  take: (place, item, options) =>
    arrive(place, options, async () => {
      const ledger = await Ledger.read(place.user, place.agent);
      const [here, card] = await Promise.all([ledger.find(item.id), cardFrom(ledger, item, options.enable)]);
      return {
        id: `task/${item.id}`,
        here: here && changeable(here),
        incoming: changeable(card),
        async writes() {
          if (here?.work) throw new Fault('illegal_transition', 'A sub-agent is working on it here.');
          await writeHistory(place, item);
          ledger.adopt(card);
          return seal(ledger);
        },
      };
    }),
};

function changeable(card: Omit<Card, 'number'>) {
  return Face.keyof().options.map((field) => (field === 'blockedBy' ? card.blockedBy.length : card[field]));
}

/** An imported card has no sub-agent at work. Unless `enable` is set, none is started for it either. */
async function cardFrom(ledger: Ledger, item: PortableTask, enable: boolean): Promise<Omit<Card, 'number'>> {
  const { user, agent } = ledger;
  const { history, session, fromSession, ...fields } = item;
  const blockedBy = await Promise.all(
    item.blockedBy.map(
      async (wait): Promise<Wait> =>
        wait.kind === 'answer' ? newQuestion(user, { agent, session: wait.session }, wait.question) : wait,
    ),
  );
  const { origin } = theOwner(ledger);
  const card = withFieldLabels({
    ...BLANK,
    ...fields,
    blockedBy,
    origin: { ...origin, replyTo: { agent, session } },
    createdBy: fromSession ? 'import' : null,
    historyLength: history.length,
  });
  if (isEnding(item.status)) return card;

  const assignee =
    enable && item.assignee ? ((await findAgent(user, item.assignee))?.value.id ?? agent) : null;
  const wasAtWork = item.status === 'reviewing' || (item.status === 'running' && item.assignee !== null);
  const waitsForNothing = item.status === 'blocked' && blockedBy.length === 0;
  return { ...card, assignee, status: wasAtWork || waitsForNothing ? 'ready' : item.status };
}

/** The history is written before the card, because it may not fit in the card's transaction. */
async function writeHistory({ user, agent }: AgentContext, { id, history }: PortableTask): Promise<void> {
  const prefix = taskKeys.history(agent, id);
  await user.records.purge(prefix);
  const writes = history.map((change, index) =>
    put(ChangeRecord, prefix + sortable(index + 1), { ...change, number: index + 1 }),
  );
  while (writes.length > 0) await user.records.commit(writes.splice(0, MAX_TRANSACTION_WRITES));
}
