import { z } from 'zod';
import { BOOKKEEPING } from '../../platform/record-policies.ts';
import { put, recordType, unchanged } from '../../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../../platform/records.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { ToolPolicy } from './rights.ts';

/** What the operator gives the users on one plan. Whatever it leaves out is as the tenant has it. */
export const Plan = z.strictObject({
  name: z.string().regex(/^[\w.-]{1,64}$/, 'must be 1 to 64 letters, digits, ".", "-" or "_"'),
  dailyUsd: z.number().nonnegative().optional(),
  monthlyUsd: z.number().nonnegative().optional(),
  model: z.string().optional(),
  fallbackModel: z.string().optional(),
  tools: ToolPolicy.partial().optional(),
});
export type Plan = z.infer<typeof Plan>;

/** The first is the default. */
export const Plans = z
  .array(Plan)
  .max(20)
  .refine(
    (plans) => new Set(plans.map(({ name }) => name)).size === plans.length,
    'must each have a name of its own',
  );

const Choice = z.object({
  /** The plan that the operator has set. It wins over a token's. */
  assigned: z.string().nullable(),
  /** The plan in the newest token that has been seen, and when that was issued. Background work has no token. */
  claimed: z.string().nullable(),
  claimedAt: z.number(),
});
type Choice = z.infer<typeof Choice>;

export const PlanRecord = recordType('plan', Choice, { ...BOOKKEEPING, restore: 'leave' });
export const PLAN_KEY = 'plan';

const NO_CHOICE: Choice = { assigned: null, claimed: null, claimedAt: 0 };

/** It reads nothing in a tenant that has no plans. A plan that is no longer offered counts as not chosen. */
export async function readPlan(user: UserScope, plans: Plan[]): Promise<Plan | undefined> {
  if (plans.length === 0) return undefined;
  const { assigned, claimed } = (await user.records.get(PlanRecord, PLAN_KEY))?.value ?? NO_CHOICE;
  return (
    plans.find(({ name }) => name === assigned) ?? plans.find(({ name }) => name === claimed) ?? plans[0]
  );
}

export function assignPlan(user: UserScope, assigned: string | null): Promise<void> {
  return choose(user, (choice) => ({ ...choice, assigned }));
}

/** A claim is a name or a list, such as of groups. Of the plans in a list, the one that is offered last counts. */
export function claimPlan(user: UserScope, plans: Plan[], claim: unknown, issuedAt: number): Promise<void> {
  const claimed = plans.findLast(({ name }) => [claim].flat().includes(name))?.name ?? null;
  // An older token, as on another device, does not take the user back to the plan that they had.
  return choose(user, (choice) =>
    issuedAt < choice.claimedAt || (issuedAt === choice.claimedAt && claimed === choice.claimed)
      ? choice
      : { ...choice, claimed, claimedAt: issuedAt },
  );
}

/** A deleted account's plan is kept only for a while. This keeps it for good, for a user who has come back. */
export function keepPlan(user: UserScope): Promise<void> {
  return choose(user, (choice) => (choice === NO_CHOICE ? choice : { ...choice }));
}

async function choose(user: UserScope, change: (choice: Choice) => Choice): Promise<void> {
  await untilUncontended(async () => {
    const stored = await user.records.get(PlanRecord, PLAN_KEY);
    const before = stored?.value ?? NO_CHOICE;
    const after = change(before);
    return (
      after === before ||
      (await user.records.commit([put(PlanRecord, PLAN_KEY, after, { expect: unchanged(stored) })])).ok ||
      CONTENDED
    );
  });
}
