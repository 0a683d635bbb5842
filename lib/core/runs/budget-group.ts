import { z } from 'zod';
import { BOOKKEEPING } from '../../platform/record-policies.ts';
import { put, recordType, type Write } from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import type { Turn } from './head.ts';
import { BACKGROUND_KEPT_MS } from './origin.ts';
import { failure, type Outcome } from './run.ts';
import type { Settings } from './settings.ts';

/** What one run has spent, in dollars. Each run writes only its own, so saving a paid call never meets a conflict. */
export const ShareRecord = recordType('share', z.number(), BOOKKEEPING);

const sharesOf = (budgetGroup: string) => `purse/${budgetGroup}/`;

export function putShare({ clock }: UserScope, { origin, runs, usage }: Turn): Write[] {
  if (!origin) return [];
  const expiresAt = clock.now() + BACKGROUND_KEPT_MS;
  return [put(ShareRecord, sharesOf(origin.budgetGroup) + runs[0].id, usage.costUsd, { expiresAt })];
}

/** A run and all the sub-agents under it have one spending cap between them. */
export async function budgetGroupRefusal(
  user: UserScope,
  { origin }: Turn,
  { maxRunUsd }: Settings,
): Promise<Outcome | undefined> {
  if (!origin) return undefined;
  const shares = await user.records.list(ShareRecord, { prefix: sharesOf(origin.budgetGroup) });
  if (shares.reduce((sum, { value }) => sum + value, 0) < maxRunUsd) return undefined;
  return failure(
    'run_budget_reached',
    `The run was stopped at the spending limit of $${maxRunUsd}, which it shares with its sub-agents.`,
  );
}
