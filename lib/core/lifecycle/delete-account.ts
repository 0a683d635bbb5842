import { DAY, MINUTE } from '../../platform/clock.ts';
import { put, remove } from '../../platform/record-type.ts';
import { type DueHandler, whenDue } from '../../platform/sweep.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { AGENTS, AgentRecord, CLOSING_KEY, ClosingRecord } from '../accounts/agents.ts';
import { noteErasure } from '../accounts/erasure-log.ts';
import { SUSPENSION_KEY } from '../accounts/suspension.ts';
import { SPENDING_KEY } from '../budget/account.ts';
import { TallyRecord } from '../budget/tally.ts';
import { eraseAgent } from './delete-agent.ts';
import type { LifecycleHooks } from './hooks.ts';

/** The spending totals are kept for longer than any month. */
const TALLY_KEPT_MS = 32 * DAY;

/** Erases all that a user has. If that is cut short, the sweep completes it. */
export async function deleteAccount(user: UserScope, features: LifecycleHooks[]): Promise<void> {
  await noteErasure(user);
  await user.records.commit([put(ClosingRecord, CLOSING_KEY, null, { dueAt: user.clock.now() + MINUTE })]);
  await erase(user, features);
}

export function finishClosing(features: LifecycleHooks[]): DueHandler {
  return whenDue(ClosingRecord, (user) => erase(user, features), { onRestart: true });
}

async function erase(user: UserScope, features: LifecycleHooks[]): Promise<void> {
  for (const feature of features) await feature.beforeDeleteAccount?.(user);
  for (const { value } of await user.records.list(AgentRecord, { prefix: AGENTS }))
    await eraseAgent(user, value.id, features);

  // The totals stay for a while, or deleting an account would be a way round the operator's ceiling.
  await user.records.purgeAllBut([CLOSING_KEY, SPENDING_KEY, SUSPENSION_KEY]);
  const tally = await user.records.get(TallyRecord, SPENDING_KEY);
  await user.blobs('').purge('');
  await user.records.shredTable();

  const expiresAt = user.clock.now() + TALLY_KEPT_MS;
  await user.records.commit([
    remove(CLOSING_KEY),
    ...(tally ? [put(TallyRecord, SPENDING_KEY, tally.value, { expiresAt })] : []),
  ]);
}
