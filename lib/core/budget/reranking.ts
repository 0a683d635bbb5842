import { CONTENDED, untilUncontended } from '../../platform/records.ts';
import { type Reranker, withinLimits } from '../../platform/reranker.ts';
import { readAccount } from './account.ts';
import { fixedCharge, obstacleTo, type Payer } from './fixed-price.ts';
import { chargeTenant, hasCap } from './tenant.ts';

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
async function book(payer: Payer, price: number, calls: 1 | -1): Promise<boolean> {
  const [{ user, settings }, usd] = [payer, price * calls];
  const isBooked = await untilUncontended(async () => {
    const account = await readAccount(user, settings);
    if (calls > 0 && (await obstacleTo(payer, account))) return false;
    const writes = await fixedCharge(payer, account, { kind: 'rerank', calls, usd });
    return writes.length > 0 && ((await user.records.commit(writes)).ok || CONTENDED);
  });
  if (isBooked && hasCap(settings.tenantCaps)) await chargeTenant(user, user.newId(), usd);
  return isBooked;
}
