import { NO_USAGE } from '../../model/usage.ts';
import { put, type Write } from '../../platform/record-type.ts';
import { announceUsage } from '../accounts/announcements.ts';
import { isSuspended } from '../accounts/suspension.ts';
import type { Spender } from '../runs/meter.ts';
import type { Settings } from '../runs/settings.ts';
import { type Account, USAGE, UsageRecord } from './account.ts';
import { capParams } from './caps.ts';
import { charged, standing } from './tally.ts';
import { tenantStanding } from './tenant.ts';

/** Who pays for a call whose price is known before it is made. */
export interface Payer extends Pick<Spender, 'user' | 'agent' | 'background'> {
  settings: Settings;
}

/** What stands in the way of such a call. `cap` has the parameters of the `budget_reached` notice. */
export async function obstacleTo({ user, background, settings }: Payer, { tally, caps }: Account) {
  const [suspended, tenant] = await Promise.all([
    isSuspended(user),
    tenantStanding(user, settings.tenantCaps, background),
  ]);
  if (suspended) return { cap: { cap: 'suspended' } };
  const own = standing([tally], caps, background);
  if (own === 'day' || own === 'month') return { cap: capParams(own, caps[own], background) };
  if (tenant === 'day' || tenant === 'month') return { cap: capParams(tenant, undefined, background) };
  return own === 'busy' || tenant === 'busy' ? { cap: undefined } : undefined;
}

/** The writes that book calls for the user, or take them back. There are none if today has no such call to take back. */
export async function fixedCharge(
  { user, agent }: Payer,
  { date, tally, save }: Account,
  { kind, calls, usd }: { kind: string; calls: number; usd: number },
): Promise<Write[]> {
  const key = `${USAGE}${date}/${agent}/${kind}`;
  const before = (await user.records.get(UsageRecord, key))?.value ?? NO_USAGE;
  const [modelCalls, costUsd] = [before.modelCalls + calls, Number((before.costUsd + usd).toFixed(9))];
  if (modelCalls < 0) return [];
  // The tally's condition covers the row too. `lastUsd` sizes a model call's reservation, so it is kept.
  return [
    save({ ...charged(tally, user.newId(), usd), lastUsd: tally.lastUsd }),
    put(UsageRecord, key, { ...NO_USAGE, date, agent, kind, modelCalls, costUsd }),
    ...announceUsage(user, date),
  ];
}
