import { DAY, MINUTE } from '../../platform/clock.ts';
import { put, remove } from '../../platform/record-type.ts';
import { type DueHandler, whenDue } from '../../platform/sweep.ts';
import { ports, type UserScope } from '../../platform/user-scope.ts';
import { AGENTS, AgentRecord, CLOSING_KEY, ClosingRecord } from '../accounts/agents.ts';
import { ANNOUNCEMENTS, announce } from '../accounts/announcements.ts';
import { disenrol } from '../accounts/directory.ts';
import { noteErasure } from '../accounts/erasure-log.ts';
import { PLAN_KEY, PlanRecord } from '../accounts/plans.ts';
import { SUSPENSION_KEY, setSuspended } from '../accounts/suspension.ts';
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

  // The totals and the plan stay for a while, or deleting an account would be a way round the operator's ceiling.
  const unsent = await user.records.keys({ prefix: ANNOUNCEMENTS });
  await user.records.purgeAllBut([CLOSING_KEY, SPENDING_KEY, SUSPENSION_KEY, PLAN_KEY, ...unsent]);
  const [tally, plan] = await Promise.all([
    user.records.get(TallyRecord, SPENDING_KEY),
    user.records.get(PlanRecord, PLAN_KEY),
  ]);
  await user.blobs('').purge('');
  await disenrol(user);
  await user.records.shredTable();
  await removeSignIn(user);

  const expiresAt = user.clock.now() + TALLY_KEPT_MS;
  await user.records.commit([
    remove(CLOSING_KEY),
    ...(tally ? [put(TallyRecord, SPENDING_KEY, tally.value, { expiresAt })] : []),
    ...(plan ? [put(PlanRecord, PLAN_KEY, plan.value, { expiresAt })] : []),
    ...announce(user, 'user.deleted', {}),
  ]);
}

/** The user's tokens are valid for an hour more, and a device that still has one must not make a new account. */
async function removeSignIn(user: UserScope): Promise<void> {
  const pool = ports.pool(user);
  if (!(await pool?.find(user.id))) return;
  await setSuspended(user, true, user.clock.now() + DAY);
  await pool?.remove(user.id);
}
