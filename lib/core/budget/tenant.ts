import { iso } from '../../platform/clock.ts';
import { THIS_PROCESS } from '../../platform/ids.ts';
import { put, unchanged } from '../../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../../platform/records.ts';
import { ports, type UserScope } from '../../platform/user-scope.ts';
import { asOf, type Caps, charged, HOLD_MS, standing, type Tally, TallyRecord } from './tally.ts';

/** Every user's calls write here, so the tally is spread over rows. */
const SHARDS = 32;
const PREFIX = 'spending/';

/** The tenant's days and months are those of UTC. */
const today = ({ clock }: UserScope) => iso(clock.now()).slice(0, 10);

export const hasCap = ({ day, month }: Caps) => day !== undefined || month !== undefined;

export async function tenantStanding(
  user: UserScope,
  caps: Caps,
  background: boolean,
  except?: string,
): Promise<ReturnType<typeof standing>> {
  const rows = hasCap(caps) ? await ports.tenant(user).list(TallyRecord, { prefix: PREFIX }) : [];
  return standing(
    rows.map(({ value }) => asOf(value, today(user), user)),
    caps,
    background,
    except,
  );
}

/**
 * Call this when the tenant's standing was `free` just now. It reserves and then checks again, so of two calls that
 * race on different rows, at least one sees the other.
 */
export async function reserveForTenant(
  user: UserScope,
  caps: Caps,
  { id, usd, background }: { id: string; usd: number; background: boolean },
) {
  if (!hasCap(caps)) return 'free';
  await update(user, id, (tally) => ({
    ...tally,
    holds: { ...tally.holds, [id]: { usd, until: user.clock.now() + HOLD_MS, process: THIS_PROCESS } },
  }));

  const after = await tenantStanding(user, caps, background, id);
  if (after !== 'free') await chargeTenant(user, id, 0);
  return after;
}

export function chargeTenant(user: UserScope, id: string, usd: number): Promise<void> {
  return update(user, id, (tally) => charged(tally, id, usd));
}

async function update(user: UserScope, id: string, change: (tally: Tally) => Tally): Promise<void> {
  const key = PREFIX + (Number.parseInt(id.slice(0, 4), 16) % SHARDS);
  await untilUncontended(async () => {
    const stored = await ports.tenant(user).get(TallyRecord, key);
    const tally = change(asOf(stored?.value, today(user), user));
    return (
      (await ports.tenant(user).commit([put(TallyRecord, key, tally, { expect: unchanged(stored) })])).ok ||
      CONTENDED
    );
  });
}
