import { z } from 'zod';
import { SECOND } from './clock.ts';
import type { Platform } from './platform.ts';
import { BOOKKEEPING } from './record-policies.ts';
import { put, recordType, remove } from './record-type.ts';
import { ports, tenantRecords, type UserScope } from './user-scope.ts';

const FRESH_MS = 10 * SECOND;

/** While this record exists, background work that may call a model waits in the due index. */
const PauseRecord = recordType('pause', z.object({ since: z.number() }), BOOKKEEPING);
const KEY = 'pause';

/** The last pause that has ended, kept so that what it made late is put down to it. */
const LastPauseRecord = recordType(
  'last-pause',
  z.object({ since: z.number(), until: z.number() }),
  BOOKKEEPING,
);
const LAST_KEY = 'last-pause';

export async function setPaused(platform: Platform, paused: boolean): Promise<void> {
  const [records, now] = [tenantRecords(platform), platform.clock.now()];
  const current = await records.get(PauseRecord, KEY);
  if (paused && !current) await records.commit([put(PauseRecord, KEY, { since: now })]);
  if (!paused && current)
    await records.commit([remove(KEY), put(LastPauseRecord, LAST_KEY, { ...current.value, until: now })]);
}

/** How long the present pause has lasted. Undefined if there is none. */
export async function pausedForMs(platform: Platform): Promise<number | undefined> {
  const current = await tenantRecords(platform).get(PauseRecord, KEY);
  return current && platform.clock.now() - current.value.since;
}

/** Whether an instant falls in the present pause or in the last one. */
export async function wasPausedAt(user: UserScope, at: number): Promise<boolean> {
  const records = ports.tenant(user);
  const [current, last] = await Promise.all([
    records.get(PauseRecord, KEY),
    records.get(LastPauseRecord, LAST_KEY),
  ]);
  if (current && current.value.since <= at) return true;
  return last !== undefined && last.value.since <= at && at <= last.value.until;
}

/** Returns a function that tells whether background work is paused. It reads the table at most every ten seconds. */
export function pauseOf(platform: Platform): () => Promise<boolean> {
  let known = { paused: false, until: 0 };
  return async () => {
    const now = platform.clock.now();
    if (now >= known.until)
      known = { paused: Boolean(await tenantRecords(platform).get(PauseRecord, KEY)), until: now + FRESH_MS };
    return known.paused;
  };
}
