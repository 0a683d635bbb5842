import type { ForgetContext } from '../../core/lifecycle/hooks.ts';
import { put, unchanged } from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { sourceOf } from './card.ts';
import { end } from './endings.ts';
import { Ledger } from './ledger.ts';
import { callSentinel } from './sentinel-report.ts';
import { CardRecord, LedgerRecord, taskKeys } from './store.ts';

/** The tasks that came out of a forgotten session are cancelled, and keep nothing but their status and dates. */
export async function forgetCards({ user, agent, order }: ForgetContext): Promise<void> {
  const { session } = order;
  if (!(await dropCachedCards(user, agent))) return;

  const emptied: string[] = [];
  for await (const { value: card } of user.records.each(CardRecord, taskKeys.cards(agent))) {
    if (session !== undefined && sourceOf(card) === session && order.whole('task', card.id).goes)
      emptied.push(card.id);
  }

  for (const id of emptied) {
    const ledger = await Ledger.read(user, agent);
    const card = ledger.open.find((one) => one.id === id);
    if (!card) continue;
    // Nothing else can write to the ledger of an agent that is held.
    await end(ledger, card, { status: 'cancelled', by: 'user' });
    await user.records.commit(ledger.writes());
  }

  for (const id of emptied) await user.records.purge(taskKeys.history(agent, id));
  await user.records.shredUnder(taskKeys.cards(agent));
  await user.records.commit([callSentinel(user, agent)]);
}

/**
 * Gives the ledger's head a new revision, because each process caches the cards until that changes. Returns
 * false if the agent has no ledger.
 */
async function dropCachedCards(user: UserScope, agent: string): Promise<boolean> {
  const head = await user.records.get(LedgerRecord, taskKeys.head(agent));
  if (!head) return false;
  await user.records.commit([
    put(LedgerRecord, head.key, { ...head.value, revision: user.newId() }, { expect: unchanged(head) }),
  ]);
  return true;
}
