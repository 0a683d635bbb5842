import { z } from 'zod';
import { HOUR, isWaiting, MINUTE } from '../../clock.ts';
import { RUNNERS_PER_USER } from '../../sandbox/sandbox.ts';

/** Lambda suspends a machine after this long with no request. It allows no less. */
export const IDLE_MS = MINUTE;

/** Lambda ends a machine that has been suspended for this long. */
export const SUSPENDED_MS = HOUR;

/** Lambda ends any machine at this age. It allows no more. */
export const LIFETIME_MS = 8 * HOUR;

/** A machine is lent only if it will outlive the longest invocation of a worker. */
const LEAST_LIFE_MS = 15 * MINUTE;

/** A dead worker's machine is free after this long. Its door has killed the runner by then. */
export const LEASE_MS = MINUTE;

/** Suspended machines count against the account's quota of memory, so the least recently used make room. */
export const MACHINES_PER_USER = 6;

export const Machine = z.object({
  /** The `clientToken` that starts it. It is stored first, so that a start after a crash gets the same machine. */
  token: z.string(),
  /** A hash of the user and the agent. */
  agent: z.string(),
  /** A hash of those, the agent's generation and the image. A machine is lent only for the same key. */
  key: z.string(),
  createdAt: z.number(),
  usedAt: z.number(),
  /** Nothing is sent to a machine before this is stored, so a wipe finds every machine that holds something. */
  address: z.object({ id: z.string(), endpoint: z.string() }).optional(),
  lease: z.object({ holder: z.string(), until: z.number() }).optional(),
  /** It is never lent again, and stays on the list until Lambda has been told to end it. */
  retired: z.boolean().optional(),
});
export type Machine = z.infer<typeof Machine>;

export interface Claim {
  agent: string;
  key: string;
  /** It names this loan, and is the token of the machine if a new one is needed. */
  holder: string;
  now: number;
}

export function isHeldBy(machine: Machine, holder: string): boolean {
  return machine.lease?.holder === holder && !machine.retired;
}

export function leased(machine: Machine, holder: string, now: number): Machine {
  return { ...machine, usedAt: now, lease: { holder, until: now + LEASE_MS } };
}

/**
 * Returns a user's machines with one leased to the claim, and with those that are of no more use retired.
 * While the user has as many at work as they may, it returns the list as it is.
 */
export function withClaim(machines: Machine[], { agent, key, holder, now }: Claim): Machine[] {
  if (machines.some((machine) => isHeldBy(machine, holder))) return machines;
  // Another worker's clock may be a little ahead of this one's.
  const atWork = machines.filter((one) => !one.retired && isWaiting(one.lease?.until, now, 2 * LEASE_MS));
  if (atWork.length >= RUNNERS_PER_USER) return machines;

  const rest = machines.filter((one) => !atWork.includes(one)).sort((a, b) => b.usedAt - a.usedAt);
  const usable = rest.filter((one) => isUsable(one, now) && (one.agent !== agent || one.key === key));
  const chosen = usable.find((one) => one.key === key) ?? {
    token: holder,
    agent,
    key,
    createdAt: now,
    usedAt: now,
  };
  const kept = usable.filter((one) => one !== chosen).slice(0, MACHINES_PER_USER - atWork.length - 1);
  const retired = rest.filter((one) => one !== chosen && !kept.includes(one));
  return [
    ...atWork,
    leased(chosen, holder, now),
    ...kept,
    ...retired.map((one) => ({ ...one, retired: true })),
  ];
}

function isUsable({ retired, createdAt, usedAt }: Machine, now: number): boolean {
  return !retired && now < createdAt + LIFETIME_MS - LEAST_LIFE_MS && now < usedAt + SUSPENDED_MS;
}
