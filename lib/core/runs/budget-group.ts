import { z } from 'zod';
import { BOOKKEEPING } from '../../platform/record-policies.ts';
import { put, recordType, type Write } from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { wordsIn } from '../../text/words.ts';
import type { Turn } from './head.ts';
import { BACKGROUND_KEPT_MS } from './origin.ts';
import { failedWith, type Outcome } from './run.ts';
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
  { origin, locale }: Turn,
  { maxRunUsd }: Settings,
): Promise<Outcome | undefined> {
  if (!origin) return undefined;
  const shares = await user.records.list(ShareRecord, { prefix: sharesOf(origin.budgetGroup) });
  if (shares.reduce((sum, { value }) => sum + value, 0) < maxRunUsd) return undefined;
  return failedWith(wordsIn(locale).notice('run_budget_reached', { usd: maxRunUsd }));
}
