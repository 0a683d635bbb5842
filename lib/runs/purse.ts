import { z } from 'zod';
import { put, recordType, type Write } from '../platform/record-type.ts';
import type { UserScope } from '../platform/user-scope.ts';
import { BACKGROUND_KEPT_MS } from './errand.ts';
import type { Turn } from './head.ts';
import { failure, type Outcome } from './run.ts';
import type { Settings } from './settings.ts';

/** What one run has spent, in dollars. Each run writes only its own, so saving a paid call never meets a conflict. */
const ShareRecord = recordType('share', z.number());

const sharesOf = (purse: string) => `purse/${purse}/`;

export function putShare({ clock }: UserScope, { errand, runs, usage }: Turn): Write[] {
  if (!errand) return [];
  const expiresAt = clock.now() + BACKGROUND_KEPT_MS;
  return [put(ShareRecord, sharesOf(errand.purse) + runs[0].id, usage.costUsd, { expiresAt })];
}

/** A run and all the sub-agents under it have one spending cap between them. */
export async function purseRefusal(
  user: UserScope,
  { errand }: Turn,
  { maxRunUsd }: Settings,
): Promise<Outcome | undefined> {
  if (!errand) return undefined;
  const shares = await user.records.list(ShareRecord, { prefix: sharesOf(errand.purse) });
  if (shares.reduce((sum, { value }) => sum + value, 0) < maxRunUsd) return undefined;
  return failure(
    'run_budget_reached',
    `The run was stopped at the spending limit of $${maxRunUsd}, which it shares with its sub-agents.`,
  );
}
