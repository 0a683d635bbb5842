import pLimit, { type LimitFunction } from 'p-limit';

export type FairLimit = <T>(owner: string, work: () => Promise<T>) => Promise<T>;

/**
 * Runs up to `total` pieces of work at once, and up to `each` of one owner's. The rest of an owner's work waits
 * in a queue of its own, so nobody else waits behind it.
 */
export function fairLimit({ total, each }: { total: number; each: number }): FairLimit {
  const shared = pLimit(total);
  const owners = new Map<string, { limit: LimitFunction; unfinished: number }>();
  return async (owner, work) => {
    const own = owners.get(owner) ?? { limit: pLimit(each), unfinished: 0 };
    owners.set(owner, own);
    own.unfinished++;
    try {
      return await own.limit(() => shared(work));
    } finally {
      if (--own.unfinished === 0) owners.delete(owner);
    }
  };
}
