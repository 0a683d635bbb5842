import { z } from 'zod';
import { ownedBy } from '../../core/workspace/owned-by.ts';
import { DAY } from '../../platform/clock.ts';
import { derivedId } from '../../platform/ids.ts';
import { BOOKKEEPING } from '../../platform/record-policies.ts';
import { put, recordType, unchanged, type Write } from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';

const MAX_ITEMS = 100;

/** The state that the user was last told for each item, within a day. Items and states are stored as hashes. */
export const ToldRecord = recordType(
  'told',
  z.array(z.object({ at: z.number(), item: z.string().nullable(), state: z.string() })),
  BOOKKEEPING,
);

export interface Alert {
  /** Null if the model named no item. */
  item: string | null;
  state: string;
}

/** The writes that record an alert as sent. Undefined if its item was last told in exactly this state. */
export async function noteAlert(user: UserScope, agent: string, alert: Alert): Promise<Write[] | undefined> {
  const key = `${ownedBy(agent)}told`;
  const at = user.clock.now();
  const told = { at, item: alert.item && derivedId(alert.item), state: derivedId(alert.state) };
  const stored = await user.records.get(ToldRecord, key);
  const recent = stored?.value.filter((one) => one.at <= at && at - one.at < DAY) ?? [];
  const last = recent.find(({ item }) => item === told.item);
  if (last?.state === told.state) return undefined;

  // An alert with no item may be about any item, so it clears the known states, and the next alert clears it.
  const others = told.item === null ? [] : recent.filter(({ item }) => item !== null && item !== told.item);
  const options = { expect: unchanged(stored), expiresAt: at + 2 * DAY };
  return [put(ToldRecord, key, [...others, told].slice(-MAX_ITEMS), options)];
}
