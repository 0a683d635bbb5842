import Database from 'libsql';
import { z } from 'zod';
import { diskFull, Fault, isFault, isOutage, isOutOfSpace, messageOf, systemCodeOf } from '../fault.ts';
import { assertNotEmptied, damaged, isCorruption, seal, unseal } from './soundness.ts';
import { pagesInLog } from './sqlite-format.ts';

export const DATABASE_NAME = 'wakeful.db';

const FORMAT = 1;

/** A short write-ahead log is soon overwritten in place, which is quicker to flush than a log that grows. */
const LOG_PAGES = 200;

/** Another process holds the file only for a moment, as it opens or closes it. */
const BUSY_MS = 2000;

const SCHEMA = `
  CREATE TABLE rows (
    part TEXT NOT NULL, key TEXT NOT NULL, version TEXT NOT NULL, data TEXT NOT NULL,
    dueAt INTEGER, expiresAt INTEGER,
    PRIMARY KEY (part, key)
  );
  CREATE INDEX rows_due ON rows (dueAt, part, key) WHERE dueAt IS NOT NULL;
  CREATE INDEX rows_expiring ON rows (expiresAt) WHERE expiresAt IS NOT NULL;
  CREATE TABLE versions (
    id INTEGER PRIMARY KEY AUTOINCREMENT, root TEXT NOT NULL, key TEXT NOT NULL, at INTEGER NOT NULL,
    etag TEXT, note TEXT, size INTEGER NOT NULL, body BLOB
  );
  CREATE INDEX versions_of_file ON versions (root, key, id);
  CREATE TABLE unsettled (id INTEGER PRIMARY KEY);
  PRAGMA user_version = ${FORMAT};
`;

type Parameter = string | number | Buffer | null;

export class Sqlite {
  readonly #file: string;
  readonly #db: Database.Database;
  readonly #statements = new Map<string, Database.Statement>();
  #written: Set<number> | undefined;
  #state: 'unchecked' | 'sound' | 'damaged' | 'closed' = 'unchecked';

  /** Opens the database for the process that owns the folder. It creates a missing file, and refuses a damaged one. */
  static own(file: string): Sqlite {
    const isSealed = unseal(file);
    const db = new Sqlite(file);
    try {
      if (!isSealed) db.check();
      db.#exec(
        `PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON; PRAGMA wal_autocheckpoint = ${LOG_PAGES}`,
      );
      if (db.pragma('user_version') === 0) db.transaction(() => db.#exec(SCHEMA));
      // A checkpoint would otherwise wait for a backup, and every request with it.
      db.#exec('PRAGMA busy_timeout = 0');
    } catch (error) {
      db.close();
      throw error;
    }
    db.#state = 'sound';
    return db;
  }

  constructor(file: string) {
    assertNotEmptied(file);
    this.#file = file;
    this.#db = new Database(file, { timeout: BUSY_MS });
    if (this.pragma('user_version') > FORMAT)
      throw new Fault('format_too_new', `${file} is from a newer Wakeful. Upgrade to open it.`);
  }

  /** Reads the whole file. A quick check would miss an index that disagrees with its table, as in a torn copy. */
  check(): void {
    const [first] = this.all(z.object({ integrity_check: z.string() }), 'PRAGMA integrity_check(1)');
    const finding = first?.integrity_check.split('\n').at(-1) ?? 'it could not be checked';
    if (finding !== 'ok') throw damaged(this.#file, finding);
  }

  pragma(name: 'user_version' | 'page_count' | 'page_size'): number {
    return this.all(z.record(z.string(), z.number()), `PRAGMA ${name}`)[0]?.[name] ?? 0;
  }

  all<T>(shape: z.ZodType<T>, sql: string, ...parameters: Parameter[]): T[] {
    return this.#translated(() => this.#prepared(sql).all(parameters)).map((row) => shape.parse(row));
  }

  run(sql: string, ...parameters: Parameter[]): Database.RunResult {
    return this.#translated(() => this.#prepared(sql).run(parameters));
  }

  /** The log is written in order, so flushing one transaction also flushes the `transient` ones before it. */
  transaction<T>(work: () => T, { transient = false } = {}): T {
    try {
      this.#exec(`${transient ? 'PRAGMA synchronous = NORMAL; ' : ''}BEGIN IMMEDIATE`);
      const result = work();
      this.#exec('COMMIT');
      return result;
    } finally {
      if (this.#state !== 'closed' && this.#db.inTransaction) this.#exec('ROLLBACK');
      if (transient) this.#exec('PRAGMA synchronous = FULL');
    }
  }

  /**
   * Empties the write-ahead log, which would otherwise keep erased content. Returns false if a reader still
   * needs the log.
   */
  checkpoint(): boolean {
    if (this.#written) {
      for (const page of pagesInLog(`${this.#file}-wal`, this.pragma('page_size'))) this.#written.add(page);
    }
    return this.all(z.object({ busy: z.number() }), 'PRAGMA wal_checkpoint(TRUNCATE)')[0]?.busy === 0;
  }

  /** While `work` runs, each checkpoint adds to the set the pages that have been written since the one before. */
  async notingWrites(work: (written: Set<number>) => Promise<void>): Promise<void> {
    this.#exec('PRAGMA wal_autocheckpoint = 0');
    this.#written = new Set();
    try {
      await work(this.#written);
    } finally {
      this.#written = undefined;
      this.#exec(`PRAGMA wal_autocheckpoint = ${LOG_PAGES}`);
    }
  }

  close(): void {
    try {
      if (this.#state === 'sound' && this.checkpoint()) seal(this.#file);
    } catch (error) {
      if (!isOutage(error) && !isFault(error, 'database_damaged')) throw error;
    } finally {
      this.#state = 'closed';
      this.#statements.clear();
      this.#db.close();
    }
  }

  #exec(sql: string): void {
    this.#translated(() => this.#db.exec(sql));
  }

  #prepared(sql: string): Database.Statement {
    const statement = this.#statements.get(sql) ?? this.#db.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }

  #translated<T>(work: () => T): T {
    if (this.#state === 'closed') throw new Fault('unavailable', 'The server is stopping.');
    try {
      return work();
    } catch (cause) {
      const code = systemCodeOf(cause);
      if (isOutOfSpace(cause)) throw diskFull(cause);
      if (code?.startsWith('SQLITE_IOERR') || code === 'SQLITE_BUSY') {
        throw new Fault('unavailable', `The database could not be used (${code}).`, { cause });
      }
      if (!isCorruption(cause)) throw cause;
      this.#state = 'damaged';
      throw damaged(this.#file, messageOf(cause), cause);
    }
  }
}
