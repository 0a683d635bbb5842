import type { Blobs } from './blobs.ts';
import { pause } from './clock.ts';
import { Fault } from './fault.ts';
import { giveWay } from './give-way.ts';
import { derivedId } from './ids.ts';
import type { Log } from './log.ts';
import type { Bell, Platform } from './platform.ts';
import { combined, Envelope, openEnvelope, type RecordType, type Stored, type Write } from './record-type.ts';
import {
  MAX_TRANSACTION_WRITES,
  type Range,
  type Row,
  type TableWrite,
  type TransactionOptions,
} from './table.ts';

/** A larger value goes to a blob, so that a full transaction stays under the table's 4 MB. */
const MAX_INLINE_BYTES = 38_000;
const PAGE = 200;
const MAX_CONTENDED_ATTEMPTS = 40;

export type CommitResult = { ok: true; version: string } | { ok: false; failedKeys: string[] };

interface AfterCommit {
  ring(bell: Bell): Promise<void>;
  log: Log;
}

/** Typed records in one partition. */
export class Records {
  readonly #platform: Platform;
  readonly #partition: string;
  readonly #bodies: Blobs;
  readonly #after: AfterCommit;

  constructor(platform: Platform, partition: string, bodies: Blobs, after: AfterCommit) {
    this.#after = after;
    this.#platform = platform;
    this.#partition = partition;
    this.#bodies = bodies;
  }

  async get<T>(type: RecordType<T>, key: string): Promise<Stored<T> | undefined> {
    const row = await this.#platform.table.get(this.#partition, key);
    return row && this.decode(type, row);
  }

  /** The name of a record's type, for a caller that has only its key. */
  async typeAt(key: string): Promise<string | undefined> {
    const row = await this.#platform.table.get(this.#partition, key);
    return row && Envelope.parse(JSON.parse(row.data)).type;
  }

  async list<T>(type: RecordType<T>, range: Range): Promise<Stored<T>[]> {
    const rows = await this.#platform.table.range(this.#partition, range);
    return Promise.all(rows.map((row) => this.decode(type, row)));
  }

  /** The keys in a range. It reads no blob. */
  async keys(range: Range): Promise<string[]> {
    return (await this.#platform.table.range(this.#partition, range)).map(({ key }) => key);
  }

  /** The keys under a prefix that have a blob, whether or not their record is still there. */
  async keysWithBlobs(prefix: string): Promise<string[]> {
    const keys = new Set<string>();
    for await (const blob of this.#bodies.versionedKeys()) keys.add(keyOfBody(blob));
    return [...keys].filter((key) => key.startsWith(prefix));
  }

  /** Whether each large record under a prefix still has its blob. */
  async hasBlobs(prefix: string): Promise<boolean> {
    const rows = await this.#platform.table.range(this.#partition, { prefix });
    const blobs = rows.flatMap(({ data }) => Envelope.parse(JSON.parse(data)).blob ?? []);
    return (await Promise.all(blobs.map((blob) => this.#bodies.exists(blob)))).every(Boolean);
  }

  /** Returns a stamp that changes whenever a record in the range is written, added or removed. */
  async stamp(range: Range): Promise<string> {
    const rows = await this.#platform.table.range(this.#partition, range);
    return derivedId(...rows.map(({ key, version }) => key + version));
  }

  async commit(given: Write[], options?: TransactionOptions): Promise<CommitResult> {
    const writes = combined(given);
    if (!writes) return { ok: false, failedKeys: [] };

    const version = this.#platform.newId();
    const encoded = await Promise.all(writes.map((write) => this.#encode(write, version)));
    const result = await this.#platform.table.transact(this.#partition, encoded, options);
    if (!result.ok) return result;

    const puts = writes.filter((write) => write.kind === 'put');
    for (const { log } of puts) if (log) this.#after.log(...log);
    await Promise.all(puts.map(({ ring }) => ring && this.#after.ring(ring)));
    return { ok: true, version };
  }

  watch(prefix: string, signal: AbortSignal): AsyncIterable<void> {
    return this.#platform.table.watch(this.#partition, prefix, signal);
  }

  /** Waits for a record's value to pass a test. If the signal aborts first, returns the value as it then stands. */
  async until<T>(
    type: RecordType<T>,
    key: string,
    test: (value: T) => boolean,
    signal: AbortSignal,
  ): Promise<T | undefined> {
    let value: T | undefined;
    for await (const _ of this.watch(key, signal)) {
      value = (await this.get(type, key))?.value;
      if (value === undefined || test(value)) break;
    }
    return value;
  }

  /** Erases the records under a prefix that ends in a slash, with their blobs. */
  async purge(prefix: string): Promise<void> {
    const { table } = this.#platform;
    for (;;) {
      const rows = await table.range(this.#partition, { prefix, limit: MAX_TRANSACTION_WRITES });
      await giveWay();
      if (rows.length === 0) break;
      await table.transact(
        this.#partition,
        rows.map(({ key }) => ({ kind: 'delete', key })),
      );
    }
    await this.#bodies.purge(bodyPath(prefix));
  }

  /** Erases every record of the partition except those in `kept`. Their blobs are left to the caller. */
  async purgeAllBut(kept: string[]): Promise<void> {
    const { table } = this.#platform;
    for (;;) {
      const rows = await table.range(this.#partition, {
        prefix: '',
        limit: MAX_TRANSACTION_WRITES + kept.length,
      });
      const writes = rows
        .flatMap(({ key }): TableWrite[] => (kept.includes(key) ? [] : [{ kind: 'delete', key }]))
        .slice(0, MAX_TRANSACTION_WRITES);
      if (writes.length === 0) return;
      await table.transact(this.#partition, writes);
    }
  }

  /** Every record under a prefix, read a page at a time. */
  async *each<T>(type: RecordType<T>, prefix: string, from?: string): AsyncIterable<Stored<T>> {
    let after = from || undefined;
    do {
      const page = await this.list(type, { prefix, after, limit: PAGE });
      for (const record of page) {
        yield record;
        await giveWay();
      }
      after = page[PAGE - 1]?.key;
    } while (after);
  }

  /** Erases the blobs that earlier values of a record left behind. */
  async shred(key: string): Promise<void> {
    const row = await this.#platform.table.get(this.#partition, key);
    const current = row && Envelope.parse(JSON.parse(row.data)).blob;
    for await (const blob of this.#bodies.list(bodyPath(`${key}/`))) {
      if (blob.key !== current) await this.#bodies.purge(blob.key);
    }
  }

  /** Erases the leftover blobs of every record, present or deleted, under a prefix that ends in a slash. */
  async shredUnder(prefix: string): Promise<void> {
    const keys = new Set<string>();
    for await (const { key } of this.#bodies.list(bodyPath(prefix))) keys.add(keyOfBody(key));
    for (const key of keys) await this.shred(key);
  }

  pack(keys: string[]): Promise<void> {
    return this.#platform.table.pack(this.#partition, keys);
  }

  shredTable(): Promise<void> {
    return this.#platform.table.shred();
  }

  async decode<T>(type: RecordType<T>, { key, version, data, dueAt, expiresAt }: Row): Promise<Stored<T>> {
    const envelope = Envelope.parse(JSON.parse(data));
    if (envelope.blob) {
      const blob = await this.#bodies.get(envelope.blob);
      if (!blob) throw new Fault('internal', `The stored body of ${key} is missing.`);
      envelope.value = JSON.parse(blob.body.toString());
    }
    return { key, version, dueAt, expiresAt, value: openEnvelope(type, envelope) };
  }

  async #encode(write: Write, version: string): Promise<TableWrite> {
    if (write.kind !== 'put') return write;
    const { key, envelope, expect, dueAt, expiresAt } = write;
    let data = JSON.stringify(envelope);
    if (Buffer.byteLength(data) > MAX_INLINE_BYTES) {
      const body = JSON.stringify(envelope.value);
      const blob = `${bodyPath(key)}/${derivedId(body)}.json`;
      // The name comes from the content, so a blob that is there already is the right one.
      await this.#bodies.put(blob, Buffer.from(body), { expect: 'absent', note: '' });
      data = JSON.stringify({ type: envelope.type, format: envelope.format, blob });
    }
    return { kind: 'put', row: { key, version, data, dueAt, expiresAt }, expect };
  }
}

function bodyPath(key: string): string {
  return key.split('/').map(encodeURIComponent).join('/');
}

function keyOfBody(path: string): string {
  return decodeURIComponent(path.slice(0, path.lastIndexOf('/')));
}

export const CONTENDED = Symbol('contended');

/** Repeats a read-then-write until no other writer gets in between. */
export async function untilUncontended<T>(attempt: () => Promise<T | typeof CONTENDED>): Promise<T> {
  for (let tries = 1; tries <= MAX_CONTENDED_ATTEMPTS; tries++) {
    const result = await attempt();
    if (result !== CONTENDED) return result;
    await pause(Math.random() * tries * 5);
  }
  throw new Fault('contended', 'Too many writers are changing this at once. Nothing was changed; try again.');
}
