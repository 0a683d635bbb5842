import { z } from 'zod';
import { SECOND } from './clock.ts';
import type { Platform } from './platform.ts';
import { BOOKKEEPING } from './record-policies.ts';
import { put, recordType, remove } from './record-type.ts';
import { tenantRecords } from './user-scope.ts';

const FRESH_MS = 10 * SECOND;

/** While this record exists, background work waits in the due index. */
const PauseRecord = recordType('pause', z.object({ since: z.number() }), BOOKKEEPING);
const KEY = 'pause';

export async function setPaused(platform: Platform, paused: boolean): Promise<void> {
  await tenantRecords(platform).commit([
    paused ? put(PauseRecord, KEY, { since: platform.clock.now() }) : remove(KEY),
  ]);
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
