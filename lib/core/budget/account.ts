import { z } from 'zod';
import { Usage } from '../../model/usage.ts';
import { BOOKKEEPING } from '../../platform/record-policies.ts';
import { put, recordType, unchanged, type Write } from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import type { Locale } from '../../text/words.ts';
import { localTime } from '../accounts/local-time.ts';
import { type Plan, readPlan } from '../accounts/plans.ts';
import { readProfile } from '../accounts/profile.ts';
import type { Settings } from '../runs/settings.ts';
import { asOf, type Caps, type Span, type Tally, TallyRecord } from './tally.ts';

export const SPENDING_KEY = 'spending';

/** The usage of one agent's calls of one kind on one local day. The row outlives the agent. */
export const UsageRow = z.object({
  date: z.string(),
  agent: z.string(),
  kind: z.string(),
  ...Usage.shape,
  /** Only a row of the kind `sandbox` has this. It is how long the agent's programs ran. */
  sandboxSeconds: z.number().optional(),
});
export const UsageRecord = recordType('usage', UsageRow, BOOKKEEPING);
export const USAGE = 'usage/';

export interface Account {
  date: string;
  tally: Tally;
  locale: Locale;
  plan: Plan | undefined;
  /** The plan's caps, or else those that the operator has set for everyone. */
  ceilings: Caps;
  /** The user's own caps, limited by the ceilings. */
  caps: Caps;
  /** Returns a write that fails if another call has changed the tally since it was read. */
  save(tally: Tally): Write;
}

export async function readAccount(user: UserScope, settings: Settings): Promise<Account> {
  const [plan, profile, stored] = await Promise.all([
    readPlan(user, settings.plans),
    readProfile(user),
    user.records.get(TallyRecord, SPENDING_KEY),
  ]);
  const tally = asOf(stored?.value, localTime(user.clock.now(), profile.timezone).date, user);
  const ceilings = {
    day: plan?.dailyUsd ?? settings.ceilings.day,
    month: plan?.monthlyUsd ?? settings.ceilings.month,
  };
  const least = (own: number | null, ceiling: number | undefined) =>
    own === null ? ceiling : Math.min(own, ceiling ?? own);
  return {
    date: tally.day.period,
    tally,
    locale: profile,
    plan,
    ceilings,
    caps: {
      day: least(profile.dailyBudgetUsd, ceilings.day),
      month: least(profile.monthlyBudgetUsd, ceilings.month),
    },
    save: (changed) => put(TallyRecord, SPENDING_KEY, changed, { expect: unchanged(stored) }),
  };
}

/** The totals that the caps apply to, as the API shows them. */
export function spendingOf({ tally, caps }: Account) {
  const total = (span: Span) => ({
    period: tally[span].period,
    costUsd: Number(tally[span].usd.toFixed(9)),
    capUsd: caps[span] ?? null,
  });
  return { day: total('day'), month: total('month') };
}
