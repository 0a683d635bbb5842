import type { Blobs } from './blobs.ts';
import type { Clock } from './clock.ts';
import type { Embedder } from './embedder.ts';
import { derivedId } from './ids.ts';
import type { IndexFolder } from './index-folder.ts';
import { errorFields, type Log } from './log.ts';
import { type Bell, MAX_HOPS, type Platform } from './platform.ts';
import { Records } from './records.ts';
import { type Vault, vaultOf } from './vault.ts';

const PARTITION_PREFIX = 'user/';

/** Safe as a folder name on any disk, including one that ignores letter case. */
const PLAIN_ID = /^[a-z0-9][a-z0-9_-]{0,63}$/;

/** The one handle on a user's data. Nothing that is reached through it belongs to anyone else. */
export interface UserScope {
  id: string;
  records: Records;
  /** What is the tenant's: its totals, and whose each paired chat is. */
  tenant: Records;
  /** The operator's, for every user to read. */
  managedSkills: Pick<Blobs, 'get' | 'list'>;
  /** When the user has erased something. It outlives their account. */
  erasures: Pick<Blobs, 'put' | 'list'>;
  vault: Vault;
  secrets: Platform['secrets'];
  blobs(root: string): Blobs;
  indexFolder(root: string): IndexFolder;
  embedder: Embedder | undefined;
  /** A person may change the blobs with no word to us. */
  editable: boolean;
  /** No other process uses this storage. */
  exclusive: boolean;
  /** Only for work that is in the due index too: at the end of a long chain, it is left to the sweep. */
  ring(bell: Bell): Promise<void>;
  /** Returns the `dueAt` to store with the record. */
  arm(key: string, at: number): Promise<number>;
  disarm(key: string, at: number): Promise<void>;
  mobilePush: Platform['mobilePush'];
  outbound: Platform['outbound'];
  /** A key for a cache that users share. */
  cacheKey(...parts: string[]): string;
  clock: Clock;
  log: Log;
  newId(): string;
}

/** `id` must come from a verified credential or from a record that we stored. `hops` is that of its rings. */
export function userScope(platform: Platform, id: string, hops = 0): UserScope {
  const blobs = (root: string) => platform.blobs(userFolder(id) + root);
  const log: Log = (level, event, fields) => platform.log(level, event, { user: id, ...fields });
  const ring = async (bell: Bell) => {
    // Only Lambda counts hops, and a single process has no other worker to leave the work to.
    if (hops <= MAX_HOPS || platform.exclusive) await platform.queue.ring({ ...bell, user: id, hops });
  };
  const ringIfPossible = (bell: Bell) =>
    ring(bell).catch((error: unknown) => log('warn', 'ring.lost', { ...bell, ...errorFields(error) }));
  return {
    id,
    records: new Records(platform, partitionOf(id), blobs('bodies/'), ringIfPossible),
    tenant: tenantRecords(platform),
    managedSkills: platform.blobs('skills/'),
    erasures: platform.blobs(`erasures/${derivedId(id)}/`),
    vault: vaultOf(platform.secrets, id),
    secrets: platform.secrets,
    blobs,
    indexFolder: (root) => platform.indexFolder(userFolder(id) + root),
    embedder: platform.embedder,
    editable: platform.editable,
    exclusive: platform.exclusive,
    ring,
    arm: (key, at) => platform.timers.arm({ user: id, key, at }),
    disarm: (key, at) => platform.timers.disarm({ user: id, key, at }),
    mobilePush: platform.mobilePush,
    outbound: platform.outbound,
    cacheKey: (...parts) => JSON.stringify([id, ...parts]),
    clock: platform.clock,
    log,
    newId: platform.newId,
  };
}

export function tenantRecords(platform: Platform): Records {
  return new Records(platform, 'tenant', platform.blobs('tenant/'), async () => undefined);
}

export function partitionOf(id: string): string {
  return PARTITION_PREFIX + id;
}

export function userOfPartition(partition: string): string | undefined {
  return partition.startsWith(PARTITION_PREFIX) ? partition.slice(PARTITION_PREFIX.length) : undefined;
}

export function scopeOfPartition(platform: Platform, partition: string): UserScope {
  return userScope(platform, partition.slice(PARTITION_PREFIX.length));
}

export function userFolder(id: string): string {
  return `users/${PLAIN_ID.test(id) ? id : `_${derivedId(id)}`}/`;
}
