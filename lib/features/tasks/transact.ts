import { whileFree } from '../../core/accounts/agents.ts';
import type { Write } from '../../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../../platform/records.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { advance } from './advance.ts';
import { Ledger } from './ledger.ts';
import { callSentinel } from './sentinel-report.ts';

/** A step of a run has writes of its own in the same transaction. The sentinel does what does not fit. */
const FOLLOW_UP_WRITES = 20;

/** The writes that commit a draft, together with the changes that follow from it. */
export async function seal(ledger: Ledger): Promise<Write[]> {
  if (ledger.size === 0) return [];
  await advance(ledger, FOLLOW_UP_WRITES);
  const { user, agent } = ledger;
  return [await whileFree(user, agent), ...ledger.writes(), callSentinel(user, agent)];
}

/** Commits a change to the ledger. If another writer gets in first, the change is made again on top of theirs. */
export function transact<T>(
  user: UserScope,
  agent: string,
  change: (ledger: Ledger) => T | Promise<T>,
): Promise<{ ledger: Ledger; value: T }> {
  return untilUncontended(async () => {
    const ledger = await Ledger.read(user, agent);
    const value = await change(ledger);
    const writes = await seal(ledger);
    return writes.length === 0 || (await user.records.commit(writes)).ok ? { ledger, value } : CONTENDED;
  });
}
