import type { Blobs } from './blobs.ts';
import type { Clock } from './clock.ts';
import { derivedId, THIS_PROCESS } from './ids.ts';
import { errorFields, type Log } from './log.ts';
import { type Bell, MAX_HOPS, type Platform } from './platform.ts';
import { Records } from './records.ts';

const PARTITION_PREFIX = 'user/';

/** Safe as a folder name on any disk, including one that ignores letter case. */
const PLAIN_ID = /^[a-z0-9][a-z0-9_-]{0,63}$/;

const PLATFORM = Symbol('platform');

/** The one handle on a user's data. Nothing that its members reach belongs to anyone else. */
export interface UserScope {
  id: string;
  records: Records;
  blobs(root: string): Blobs;
  /** Ring only for work that is in the due index too: at the end of a long chain, it is left to the sweep. */
  ring(bell: Bell): Promise<void>;
  /** Makes a key for a cache that users share. */
  cacheKey(...parts: string[]): string;
  clock: Clock;
  log: Log;
  newId(): string;
  [PLATFORM]: Platform;
}

/**
 * `id` must come from a verified credential or from a record that we stored. `hops` is the hop count that the
 * scope's rings carry.
 */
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
    records: new Records(platform, partitionOf(id), blobs('bodies/'), { ring: ringIfPossible, log }),
    blobs,
    ring,
    cacheKey: (...parts) => JSON.stringify([id, ...parts]),
    clock: platform.clock,
    log,
    newId: platform.newId,
    [PLATFORM]: platform,
  };
}

/**
 * Access to what lies beyond a user's own records and files. The import check lets a feature call only the
 * ports in its `uses`.
 */
export const ports = {
  /** The tenant's records, such as its totals and the owner of each paired chat. */
  tenant: (user: UserScope) => tenantRecords(user[PLATFORM]),
  /** The operator's secrets. */
  secrets: (user: UserScope) => user[PLATFORM].secrets,
  /** The operator's skills, which every user may read. */
  managedSkills: (user: UserScope): Pick<Blobs, 'get' | 'list'> => user[PLATFORM].blobs('skills/'),
  /** The times at which the user erased something. They outlive the account. */
  erasures: (user: UserScope): Pick<Blobs, 'put' | 'list'> =>
    user[PLATFORM].blobs(`erasures/${derivedId(user.id)}/`),
  /** The operator's rules, templates, skills and brand. */
  profile: (user: UserScope) => user[PLATFORM].profile,
  /** The operator's backend, if it is told of events. */
  backend: (user: UserScope) => user[PLATFORM].backend,
  /** The tenant's own pool of sign-ins, if it has one. */
  pool: (user: UserScope) => user[PLATFORM].identity.pool,
  outbound: (user: UserScope) => user[PLATFORM].outbound,
  mobilePush: (user: UserScope) => user[PLATFORM].mobilePush,
  sandbox: (user: UserScope) => ({
    offer: () => user[PLATFORM].sandbox.offer(),
    borrow: (agent: string, generation: string, signal: AbortSignal) =>
      user[PLATFORM].sandbox.borrow({ user: user.id, agent, generation }, signal),
    wipe: (agent: string) => user[PLATFORM].sandbox.wipe({ user: user.id, agent }),
  }),
  embedder: (user: UserScope) => user[PLATFORM].embedder,
  reranker: (user: UserScope) => user[PLATFORM].reranker,
  transcriber: (user: UserScope) => user[PLATFORM].transcriber,
  indexFolder: (user: UserScope, root: string) => user[PLATFORM].indexFolder(userFolder(user.id) + root),
  timers: (user: UserScope) => ({
    /** Returns the `dueAt` to store with the record. */
    arm: (key: string, at: number) => user[PLATFORM].timers.arm({ user: user.id, key, at }),
    disarm: (key: string, at: number) => user[PLATFORM].timers.disarm({ user: user.id, key, at }),
  }),
};

/** Whether a person may edit the user's files directly, without the server being told. */
export const isEditable = (user: UserScope) => user[PLATFORM].editable;

/**
 * Whether the holder of a lease or a reservation may still be at work. Where one process owns the storage, only that
 * process can be, and its queue never lets a worker meet a lease of its own.
 */
export function mayBeAtWork(user: UserScope, process?: string): boolean {
  return !user[PLATFORM].exclusive || process === THIS_PROCESS;
}

export function tenantRecords(platform: Platform): Records {
  return new Records(platform, 'tenant', platform.blobs('tenant/'), {
    ring: async () => undefined,
    log: platform.log,
  });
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
