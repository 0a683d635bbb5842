import { isDeepStrictEqual } from 'node:util';
import { put, type RecordType, remove, unchanged } from '../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../platform/records.ts';
import type { UserScope } from '../platform/user-scope.ts';

/** For `onForget`: rewrites each record under a prefix, or removes it if `scrub` gives undefined. It keeps its due time. */
export async function scrubRecords<T>(
  user: UserScope,
  type: RecordType<T>,
  prefix: string,
  scrub: (value: T) => T | undefined,
): Promise<void> {
  for await (const { key, value } of user.records.each(type, prefix)) {
    if (isDeepStrictEqual(scrub(value), value)) continue;
    await untilUncontended(async () => {
      const stored = await user.records.get(type, key);
      if (!stored) return undefined;
      const [scrubbed, expect] = [scrub(stored.value), unchanged(stored)];
      const write = scrubbed
        ? put(type, key, scrubbed, { expect, dueAt: stored.dueAt })
        : remove(key, expect);
      return (await user.records.commit([write])).ok || CONTENDED;
    });
  }
  await user.records.shredUnder(prefix);
}

/** Scrubs every string in a JSON value. */
export function scrubStrings(value: unknown, scrub: (text: string) => string): unknown {
  return JSON.parse(JSON.stringify(value ?? null), (_, part: unknown) =>
    typeof part === 'string' ? scrub(part) : part,
  );
}
