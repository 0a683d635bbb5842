import { z } from 'zod';
import { HOUR, MINUTE } from './clock.ts';
import type { Platform } from './platform.ts';
import { BOOKKEEPING } from './record-policies.ts';
import { put, recordType, unchanged } from './record-type.ts';
import { tenantRecords } from './user-scope.ts';

/** The time is recorded this often. A clock that goes back by less than this only delays work by that much. */
const STEP_MS = 5 * MINUTE;

/** A clock that has gone back without undoing a forward leap may itself be wrong. It is believed after this long. */
const DOUBT_MS = HOUR;

const Readings = z.object({
  latest: z.number(),
  /** Periods with no reading. Either the server was not running, or the clock jumped forward. */
  leaps: z.array(z.object({ from: z.number(), to: z.number() })),
  behindSince: z.number().nullable(),
});
type Readings = z.infer<typeof Readings>;
const ReadingsRecord = recordType('clock', Readings, BOOKKEEPING);
const KEY = 'clock';

/** The clock was fast, and has been set back. */
export interface Setback {
  /** The last time that the clock showed before it was set back. */
  from: number;
  now: number;
  /** Nothing that was due between this time and `now` has been done at its right time. */
  unservedSince: number;
}

/** Notes the time. If the clock has been set back, `recover` runs first, and again after a crash. */
export async function watchClock(
  platform: Platform,
  now: number,
  recover: (setback: Setback) => Promise<unknown>,
): Promise<void> {
  const records = tenantRecords(platform);
  const stored = await records.get(ReadingsRecord, KEY);
  const { readings, setback } = stored ? withReading(stored.value, now) : { readings: firstAt(now) };
  if (setback) {
    platform.log('warn', 'clock.set_back', { byMs: setback.from - now });
    await recover(setback);
  }

  if (!readings) return;
  await records.commit([put(ReadingsRecord, KEY, readings, { expect: unchanged(stored) })], {
    transient: true,
  });
}

const firstAt = (now: number): Readings => ({ latest: now, leaps: [], behindSince: null });

/** Applies a reading of the clock. The result has no `readings` if the stored ones need no change. */
function withReading(before: Readings, now: number): { readings?: Readings; setback?: Setback } {
  const { latest, leaps, behindSince } = before;
  if (Math.abs(now - latest) < STEP_MS && behindSince === null) return {};
  if (now > latest - STEP_MS) {
    const all = now - latest > 2 * STEP_MS ? [...leaps, { from: latest, to: now }] : leaps;
    // Once as long has passed as a leap skipped, the right time is past its end.
    const open = all.filter(({ from, to }) => now - to < to - from);
    return { readings: { ...firstAt(Math.max(now, latest)), leaps: open } };
  }

  const undone = leaps.find(({ from, to }) => from <= now && now < to);
  if (!undone && (behindSince === null || behindSince > now))
    return { readings: { ...before, behindSince: now } };
  const since = undone ? undone.from + STEP_MS : (behindSince ?? now);
  if (!undone && now - since < DOUBT_MS) return {};
  return { readings: firstAt(now), setback: { from: latest, now, unservedSince: Math.min(since, now) } };
}
