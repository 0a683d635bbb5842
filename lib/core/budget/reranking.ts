import { NO_USAGE } from '../../model/usage.ts';
import { put } from '../../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../../platform/records.ts';
import { type Reranker, withinLimits } from '../../platform/reranker.ts';
import { isSuspended } from '../accounts/suspension.ts';
import type { Spender } from '../runs/meter.ts';
import type { Settings } from '../runs/settings.ts';
import { readAccount, USAGE, UsageRecord } from './account.ts';
import { charged, standing } from './tally.ts';
import { chargeTenant, hasCap, tenantStanding } from './tenant.ts';

export interface Payer extends Pick<Spender, 'user' | 'agent' | 'background'> {
  settings: Settings;
}

/**
 * The reranker as a user may call it. A search has a fixed price, so it is booked first, and given back if the
 * service refuses it. Over a cap, nothing is scored and search goes on without the scores.
 */
export function meteredReranker(reranker: Reranker, payer: Payer): Reranker {
  const { usdPerSearch: usd } = reranker;
  if (usd === 0) return reranker;
  const rerank = withinLimits(reranker.profile, async (query, texts, options) => {
    if (!(await book(payer, usd, 1))) return [];
    const giveBack = () => book(payer, usd, -1);
    if (options.signal.aborted) return giveBack().then(() => []);
    return reranker.rerank(query, texts, options).catch(async (error: unknown) => {
      await giveBack();
      throw error;
    });
  });
  return { ...reranker, rerank };
}

/** Books a search, or takes one back. Returns false if the budget does not allow it. */
async function book(
  { user, agent, background, settings }: Payer,
  price: number,
  calls: 1 | -1,
): Promise<boolean> {
  const [id, usd] = [user.newId(), price * calls];
  const isBooked = await untilUncontended(async () => {
    const [{ date, tally, caps, save }, suspended, tenant] = await Promise.all([
      readAccount(user, settings),
      isSuspended(user),
      tenantStanding(user, settings.tenantCaps, background),
    ]);
    const mayPay = !suspended && tenant === 'free' && standing([tally], caps, background) === 'free';
    if (calls > 0 && !mayPay) return false;

    const key = `${USAGE}${date}/${agent}/rerank`;
    const before = (await user.records.get(UsageRecord, key))?.value ?? NO_USAGE;
    const [modelCalls, costUsd] = [before.modelCalls + calls, Number((before.costUsd + usd).toFixed(9))];
    // A search that was booked yesterday stays booked.
    if (modelCalls < 0) return false;
    // The tally's condition covers the row too. `lastUsd` sizes a model call's reservation, so it is kept.
    const { ok } = await user.records.commit([
      save({ ...charged(tally, id, usd), lastUsd: tally.lastUsd }),
      put(UsageRecord, key, { ...NO_USAGE, date, agent, kind: 'rerank', modelCalls, costUsd }),
    ]);
    return ok || CONTENDED;
  });
  if (isBooked && hasCap(settings.tenantCaps)) await chargeTenant(user, id, usd);
  return isBooked;
}
