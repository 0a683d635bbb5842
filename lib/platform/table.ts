export interface RowKey {
  partition: string;
  key: string;
}

export interface Row {
  key: string;
  /** An opaque token that is different after every write. */
  version: string;
  data: string;
  /** When the row falls due, in epoch milliseconds. A row that has this time is in the due index. */
  dueAt?: number;
  /** When the row expires, in epoch milliseconds. It is removed some time later, so this is not a timer. */
  expiresAt?: number;
}

export type Condition = 'absent' | { version: string };

export type TableWrite =
  | { kind: 'put'; row: Row; expect?: Condition }
  | { kind: 'delete'; key: string; expect?: Condition }
  | { kind: 'check'; key: string; expect: Condition };

export type TransactionResult = { ok: true } | { ok: false; failedKeys: string[] };

export interface Range {
  prefix: string;
  /** Reads only the keys past this one, in the direction of reading. It must start with the prefix. */
  after?: string;
  reverse?: boolean;
  limit?: number;
}

export interface TransactionOptions {
  /**
   * Marks a write that need not outlive this process, such as a lease. A power cut before the next durable
   * write may undo it.
   */
  transient?: boolean;
}

/** Sorted rows in partitions. All reads are strongly consistent, except `due`. */
export interface Table {
  get(partition: string, key: string): Promise<Row | undefined>;
  /** Fewer rows than the limit means that there are no more. */
  range(partition: string, range: Range): Promise<Row[]>;
  /** Applies all the writes or none. */
  transact(partition: string, writes: TableWrite[], options?: TransactionOptions): Promise<TransactionResult>;
  /** Lists the rows of any partition that are due by `until`. The list may lag: read a row before acting on it. */
  due(until: number): AsyncIterable<RowKey>;
  /** Drops whatever the store itself still keeps of rows that were replaced or deleted, as far as it can. */
  shred(): Promise<void>;
  /** Lets the store move rows that will last, so that they take less room. No reader can tell. */
  pack(partition: string, keys: string[]): Promise<void>;
  /** Yields at once, then whenever rows under the prefix may have changed, until the signal aborts. */
  watch(partition: string, prefix: string, signal: AbortSignal): AsyncIterable<void>;
}

/** This limit and the three below are DynamoDB's, and are enforced on every platform. */
export const MAX_TRANSACTION_WRITES = 100;
const MAX_TRANSACTION_BYTES = 4_000_000;
const MAX_ROW_BYTES = 400_000;
const MAX_KEY_BYTES = 1024;

/** Sorts after every character, so `prefix + LAST_CHARACTER` bounds a range. */
export const LAST_CHARACTER = '\u{10FFFF}';

export function keyOf(write: TableWrite): string {
  return write.kind === 'put' ? write.row.key : write.key;
}

export function assertWithinLimits(writes: TableWrite[]): void {
  const keys = writes.map(keyOf);
  const sizes = writes.map((write) => (write.kind === 'put' ? Buffer.byteLength(write.row.data) : 0));

  if (writes.length === 0 || writes.length > MAX_TRANSACTION_WRITES) {
    throw new RangeError(`A transaction takes 1 to ${MAX_TRANSACTION_WRITES} writes, not ${writes.length}.`);
  }
  if (new Set(keys).size < keys.length) throw new RangeError('A transaction names a row twice.');
  if (keys.some((key) => key === '' || Buffer.byteLength(key) > MAX_KEY_BYTES)) {
    throw new RangeError(`A key takes 1 to ${MAX_KEY_BYTES} bytes.`);
  }
  if (sizes.some((size) => size > MAX_ROW_BYTES))
    throw new RangeError(`A row is over ${MAX_ROW_BYTES} bytes.`);
  if (sizes.reduce((sum, size) => sum + size) > MAX_TRANSACTION_BYTES) {
    throw new RangeError(`A transaction is over ${MAX_TRANSACTION_BYTES} bytes.`);
  }
}
