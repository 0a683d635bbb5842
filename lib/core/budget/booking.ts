import type { ScheduledWork } from '../../model/model.ts';
import { addCall, NO_USAGE, type Tokens } from '../../model/usage.ts';
import { errorFields } from '../../platform/log.ts';
import { put, type Write } from '../../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../../platform/records.ts';
import { announceUsage } from '../accounts/announcements.ts';
import type { SaveWithSpending, Spender } from '../runs/meter.ts';
import type { Settings } from '../runs/settings.ts';
import { type Account, readAccount, USAGE, UsageRecord } from './account.ts';
import { bookingFor } from './schedule-costs.ts';
import { charged } from './tally.ts';
import { chargeTenant, hasCap } from './tenant.ts';

export interface PaidCall extends Spender {
  /** The id of the call's reservation. */
  id: string;
  /** The reservation lasts at least until this time, unless the call is booked. */
  heldUntil: number;
  tokens: Tokens;
  usd: number;
  scheduled: ScheduledWork | undefined;
}

/** Books a call in a transaction of its own. */
export async function book(call: PaidCall, settings: Settings): Promise<void> {
  await Promise.all([bookForUser(call, settings), bookForTenant(call, settings)]);
}

/**
 * Books a call in the transaction that saves its result. The tenant's share stays apart, so that no reply contends
 * with another user's.
 */
export function bookWithResult(call: PaidCall, settings: Settings): SaveWithSpending {
  const tenant = bookForTenant(call, settings);
  return async (save) => {
    try {
      const writes = await readAccount(call.user, settings)
        .then((account) => writesFor(call, account))
        .catch(() => undefined);
      const saved =
        writes &&
        (await save(writes).catch(async (error: unknown) => {
          await bookForUser(call, settings, { mayBeBooked: true });
          throw error;
        }));
      if (saved) return;
      // Another of the user's calls has changed the tally meanwhile. The reply does not compete for it again.
      await bookForUser(call, settings);
      await save([]);
    } finally {
      await tenant;
    }
  };
}

function bookForUser(call: PaidCall, settings: Settings, { mayBeBooked = false } = {}): Promise<unknown> {
  const { user, id, heldUntil } = call;
  return untilUncontended(async () => {
    const account = await readAccount(user, settings);
    // A commit that throws may have been made all the same. Only that ends a reservation early.
    if (mayBeBooked && !account.tally.holds[id] && user.clock.now() < heldUntil) return undefined;
    return (await user.records.commit(await writesFor(call, account))).ok || CONTENDED;
  }).catch((error: unknown) => logUnbooked(call, error));
}

async function bookForTenant(call: PaidCall, { tenantCaps }: Settings): Promise<void> {
  if (!hasCap(tenantCaps)) return;
  await chargeTenant(call.user, call.id, call.usd).catch((error: unknown) => logUnbooked(call, error));
}

/** The reply is paid for, and must not be lost with the booking. */
function logUnbooked({ user, usd }: PaidCall, error: unknown): void {
  user.log('error', 'spending.unbooked', { costUsd: usd, ...errorFields(error) });
}

async function writesFor(
  { user, agent, kind, id, tokens, usd, scheduled }: PaidCall,
  { date, tally, save }: Account,
): Promise<Write[]> {
  const key = `${USAGE}${date}/${agent}/${kind}`;
  // The tally's condition covers these rows too.
  const [before, forSchedule = []] = await Promise.all([
    user.records.get(UsageRecord, key),
    scheduled && bookingFor(user, scheduled, { date, usd }),
  ]);
  const usage = addCall(before?.value ?? NO_USAGE, tokens, usd);
  return [
    save(charged(tally, id, usd)),
    put(UsageRecord, key, { date, agent, kind, ...usage }),
    ...forSchedule,
    ...announceUsage(user, date),
  ];
}
