import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { Fault } from './fault.ts';
import type { Log } from './log.ts';
import type { Bell } from './platform.ts';
import type { RecordPolicies } from './record-policies.ts';
import type { Condition } from './table.ts';

/** A kind of stored record. To change its shape, add an upgrade: that raises its format by one. */
export interface RecordType<T = unknown> extends RecordPolicies<T> {
  name: string;
  schema: z.ZodType<T>;
  /** `upgrades[0]` turns format 1 into format 2, and so on. */
  upgrades: ((value: unknown) => unknown)[];
}

export function recordType<T>(
  name: string,
  schema: z.ZodType<T>,
  { upgrades = [], ...policies }: RecordPolicies<NoInfer<T>> & Partial<Pick<RecordType, 'upgrades'>>,
): RecordType<T> {
  return { name, schema, upgrades, ...policies };
}

/** What a row's data holds: the value, or the key of the blob that holds it. */
export const Envelope = z.object({
  type: z.string(),
  format: z.number().int().positive(),
  value: z.unknown().optional(),
  blob: z.string().optional(),
});
export type Envelope = z.infer<typeof Envelope>;

export function openEnvelope<T>(type: RecordType<T>, { format, value }: Envelope): T {
  if (format > type.upgrades.length + 1) {
    throw new Fault(
      'format_too_new',
      `A ${type.name} record has format ${format}. Upgrade Wakeful to read it.`,
    );
  }
  return type.schema.parse(type.upgrades.slice(format - 1).reduce((old, upgrade) => upgrade(old), value));
}

export interface Stored<T> {
  key: string;
  version: string;
  value: T;
  dueAt?: number;
  expiresAt?: number;
}

export interface PutOptions {
  expect?: Condition;
  dueAt?: number;
  expiresAt?: number;
  /** The session or job to ring once the write is committed. If that ring is lost, `dueAt` makes up for it. */
  ring?: Bell;
  /** The line to log once the write is committed. */
  log?: Parameters<Log>;
}

export type Write =
  | ({ kind: 'put'; key: string; envelope: Envelope } & PutOptions)
  | { kind: 'delete'; key: string; expect?: Condition }
  | { kind: 'check'; key: string; expect: Condition };

export function put<T>(type: RecordType<T>, key: string, value: NoInfer<T>, options: PutOptions = {}): Write {
  return {
    kind: 'put',
    key,
    envelope: { type: type.name, format: type.upgrades.length + 1, value },
    ...options,
  };
}

export function remove(key: string, expect?: Condition): Write {
  return { kind: 'delete', key, expect };
}

export function check(key: string, expect: Condition): Write {
  return { kind: 'check', key, expect };
}

/** The condition that a record is still as it was read, or still missing. */
export function unchanged(stored: { version: string } | undefined): Condition {
  return stored ? { version: stored.version } : 'absent';
}

/**
 * Merges the writes that several callers added to one transaction, which can name a record only once. The last
 * write stands. Returns undefined if they read different versions of a record, because one must be out of date.
 */
export function combined(writes: Write[]): Write[] | undefined {
  const byKey = new Map<string, Write>();
  for (const write of writes) {
    const earlier = byKey.get(write.key);
    if (!earlier) byKey.set(write.key, write);
    else if (!earlier.expect !== !write.expect)
      throw new RangeError(`Only one write to ${write.key} has a condition.`);
    else if (!isDeepStrictEqual(earlier.expect, write.expect)) return undefined;
    else if (write.kind === 'check') continue;
    else if (earlier.kind === 'check' || !write.expect) byKey.set(write.key, write);
    else throw new RangeError(`Two writes would each replace the same version of ${write.key}.`);
  }
  return [...byKey.values()];
}
