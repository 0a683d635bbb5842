import { z } from 'zod';
import { READ_FAILURES } from '../../core/gate/watched-read.ts';
import { DAY, HOUR, isWaiting } from '../../platform/clock.ts';

/** A read that may mend by itself is reported once it has failed twice, over this long. */
const FAILING_MS = HOUR;

/** However often a watch breaks and mends, its owner is told of that at most once in this time. */
const RETELL_MS = 3 * DAY;

/** A result is restless if this many of the recent checks found it changed, until it is still for some in a row. */
const RESTLESS_AFTER = 8;
const RECENT_CHECKS = 12;
const SETTLED_AFTER = 2;
export const RESTLESS_WAIT_MS = 3 * HOUR;

/** How a watch's checks have gone. It holds nothing of what they read. */
export const Checks = z.object({
  /** The digest of the watch that these checks were of. */
  of: z.string(),
  lastAt: z.number(),
  /** The digest of the last result, whether or not a run has handled it. */
  digest: z.string().optional(),
  /** How many checks in a row have found the result of the check before. */
  unchanged: z.number(),
  /** For each recent check, whether it found another result than the one before. */
  changes: z.array(z.boolean()).default([]),
  /** When a check last started a run. */
  startedAt: z.number().optional(),
  failing: z.object({ cause: z.enum(READ_FAILURES), since: z.number(), isTold: z.boolean() }).optional(),
  toldFailingAt: z.number().optional(),
  toldRestless: z.boolean().optional(),
});
export type Checks = z.infer<typeof Checks>;

export function afterRead(before: Checks, digest: string, now: number): Checks {
  const isSame = digest === before.digest;
  const isFirst = before.digest === undefined;
  return {
    ...before,
    ...{ lastAt: now, digest, failing: undefined },
    unchanged: isSame ? before.unchanged + 1 : 0,
    changes: isFirst ? [] : [...before.changes, !isSame].slice(-RECENT_CHECKS),
  };
}

export function isRestless({ changes, unchanged }: Checks): boolean {
  return changes.filter(Boolean).length >= RESTLESS_AFTER && unchanged < SETTLED_AFTER;
}

export function mustWait(checks: Checks, now: number): boolean {
  return isRestless(checks) && isWaiting((checks.startedAt ?? 0) + RESTLESS_WAIT_MS, now, RESTLESS_WAIT_MS);
}

/** `isAwaited` means that the owner has just set the watch or asked for a run, and so is told whatever the cause. */
export function afterFailure(
  before: Checks,
  cause: (typeof READ_FAILURES)[number],
  { now, isAwaited }: { now: number; isAwaited: boolean },
): { checks: Checks; since: number; tells: boolean } {
  const { since = now, isTold = false } = before.failing ?? {};
  const persists = cause !== 'failed' || now - since >= FAILING_MS;
  const isTooSoon = isWaiting((before.toldFailingAt ?? 0) + RETELL_MS, now, RETELL_MS);
  const tells = isAwaited || (persists && !isTold && !isTooSoon);
  const failing = { cause, since, isTold: isTold || tells };
  const toldFailingAt = tells && !isAwaited ? now : before.toldFailingAt;
  return { checks: { ...before, lastAt: now, failing, toldFailingAt }, since, tells };
}
