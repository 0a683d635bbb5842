import { Fault } from '../../platform/fault.ts';
import { ports, type UserScope } from '../../platform/user-scope.ts';
import { enrol } from '../accounts/directory.ts';
import { assignPlan, type Plan } from '../accounts/plans.ts';
import { setSuspended } from '../accounts/suspension.ts';
import { deleteAccount } from './delete-account.ts';
import type { LifecycleHooks } from './hooks.ts';

export function assertPlan(plans: Plan[], plan: string | null | undefined): void {
  const names = plans.map(({ name }) => name);
  if (typeof plan !== 'string' || names.includes(plan)) return;
  const offered = names.length > 0 ? `The plans are: ${names.join(', ')}.` : 'This tenant has none.';
  throw new Fault('invalid_request', `plan: there is no plan "${plan}". ${offered}`);
}

/** What an operator changes about a user, by command or through the admin API. A null plan leaves it to their token. */
export async function administer(
  user: UserScope,
  plans: Plan[],
  { plan, suspended }: { plan?: string | null; suspended?: boolean },
): Promise<void> {
  assertPlan(plans, plan);
  await enrol(user);
  if (plan !== undefined) await assignPlan(user, plan);
  if (suspended === undefined) return;
  await setSuspended(user, suspended);
  await ports.pool(user)?.setEnabled(user.id, !suspended);
}

/** The suspension comes first and stays, because the user's tokens are valid for up to an hour more. */
export async function expel(user: UserScope, features: LifecycleHooks[]): Promise<void> {
  await setSuspended(user, true);
  await deleteAccount(user, features);
}
