import { z } from 'zod';
import {
  assertWithinLimits,
  keyOf,
  LAST_CHARACTER,
  type Range,
  type Row,
  type RowKey,
  type Table,
  type TableWrite,
  type TransactionOptions,
  type TransactionResult,
} from '../table.ts';
import type { Sqlite } from './database.ts';
import { GroupCommit } from './group-commit.ts';
import { RowCache } from './row-cache.ts';
import { shredder } from './shredder.ts';
import { Watchers } from './watchers.ts';

const optionalTime = z
  .number()
  .nullable()
  .transform((time) => time ?? undefined);

const SqlRow = z.object({
  key: z.string(),
  version: z.string(),
  data: z.string(),
  dueAt: optionalTime,
  expiresAt: optionalTime,
});

const DueRow = z.object({ part: z.string(), key: z.string(), dueAt: z.number() });

const DUE_PAGE = 500;
const COLUMNS = 'key, version, data, dueAt, expiresAt';

/** REPLACE would move the row, and so write a page of each index as well. */
const UPSERT = `INSERT INTO rows VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
  SET version = excluded.version, data = excluded.data, dueAt = excluded.dueAt, expiresAt = excluded.expiresAt`;

export class SqliteTable implements Table {
  readonly shred: () => Promise<void>;
  readonly #db: Sqlite;
  readonly #commits: GroupCommit<TransactionResult>;
  readonly #watchers = new Watchers();
  /** The cache stays true because only this object writes rows. */
  readonly #cache = new RowCache();

  constructor(db: Sqlite) {
    this.#db = db;
    this.shred = shredder(db);
    this.#commits = new GroupCommit(db, () => this.#cache.clear());
  }

  async get(partition: string, key: string): Promise<Row | undefined> {
    return this.#read(partition, key);
  }

  /** The partitions that have a row with this key. */
  partitionsWith(key: string): string[] {
    return this.#db
      .all(z.object({ part: z.string() }), 'SELECT part FROM rows WHERE key = ?', key)
      .map(({ part }) => part);
  }

  async range(partition: string, range: Range): Promise<Row[]> {
    return this.#cache.range(partition, range, () => {
      const { prefix, after, reverse, limit = -1 } = range;
      const end = prefix + LAST_CHARACTER;
      const [low, high] = reverse ? [prefix, after ?? end] : [after ?? prefix, end];
      const sql = `SELECT ${COLUMNS} FROM rows WHERE part = ? AND key BETWEEN ? AND ? AND key IS NOT ?
        ORDER BY key ${reverse ? 'DESC' : 'ASC'} LIMIT ?`;
      return this.#db.all(SqlRow, sql, partition, low, high, after ?? null, limit);
    });
  }

  async transact(
    partition: string,
    writes: TableWrite[],
    options?: TransactionOptions,
  ): Promise<TransactionResult> {
    assertWithinLimits(writes);
    const result = await this.#commits.add(() => {
      const failedKeys = writes.filter((write) => !this.#holds(partition, write)).map(keyOf);
      if (failedKeys.length > 0) return { ok: false, failedKeys };
      for (const write of writes) this.#apply(partition, write);
      return { ok: true };
    }, options);
    if (result.ok) this.#watchers.notify(partition, writes.map(keyOf));
    return result;
  }

  async *due(until: number): AsyncIterable<RowKey> {
    const sql = `SELECT part, key, dueAt FROM rows WHERE dueAt <= ? AND (dueAt, part, key) > (?, ?, ?)
      ORDER BY dueAt, part, key LIMIT ${DUE_PAGE}`;
    let last: z.infer<typeof DueRow> | undefined = { dueAt: Number.MIN_SAFE_INTEGER, part: '', key: '' };
    while (last) {
      const page: z.infer<typeof DueRow>[] = this.#db.all(
        DueRow,
        sql,
        until,
        last.dueAt,
        last.part,
        last.key,
      );
      for (const { part, key } of page) yield { partition: part, key };
      last = page[DUE_PAGE - 1];
    }
  }

  watch(partition: string, prefix: string, signal: AbortSignal): AsyncIterable<void> {
    return this.#watchers.watch(partition, prefix, signal);
  }

  /**
   * A row is first written among others that are soon deleted, which leaves its page half empty. Moving it to the end of
   * the table frees that page.
   */
  async pack(partition: string, keys: string[]): Promise<void> {
    const sql = 'UPDATE rows SET rowid = (SELECT max(rowid) + 1 FROM rows) WHERE part = ? AND key = ?';
    const move = (): TransactionResult => {
      for (const key of keys) this.#db.run(sql, partition, key);
      return { ok: true };
    };
    await this.#commits.add(move, { transient: true });
  }

  earliestDue(): number | undefined {
    const sql = 'SELECT part, key, dueAt FROM rows WHERE dueAt IS NOT NULL ORDER BY dueAt LIMIT 1';
    return this.#db.all(DueRow, sql)[0]?.dueAt;
  }

  removeExpired(now: number): void {
    if (this.#db.run('DELETE FROM rows WHERE expiresAt < ?', now).changes > 0) this.#cache.clear();
  }

  #read(partition: string, key: string): Row | undefined {
    const sql = `SELECT ${COLUMNS} FROM rows WHERE part = ? AND key = ?`;
    return this.#cache.row(partition, key, () => this.#db.all(SqlRow, sql, partition, key)[0]);
  }

  #holds(partition: string, write: TableWrite): boolean {
    if (!write.expect) return true;
    const row = this.#read(partition, keyOf(write));
    return write.expect === 'absent' ? !row : row?.version === write.expect.version;
  }

  #apply(partition: string, write: TableWrite): void {
    if (write.kind === 'check') return;
    this.#cache.written(partition, keyOf(write), write.kind === 'put' ? write.row : undefined);
    if (write.kind === 'delete')
      return void this.#db.run('DELETE FROM rows WHERE part = ? AND key = ?', partition, write.key);
    const { key, version, data, dueAt = null, expiresAt = null } = write.row;
    this.#db.run(UPSERT, partition, key, version, data, dueAt, expiresAt);
  }
}
