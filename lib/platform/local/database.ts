import Database from 'libsql';
import { z } from 'zod';
import { diskFull, Fault, isOutOfSpace, systemCodeOf } from '../fault.ts';

const FORMAT = 1;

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
  readonly #db: Database.Database;
  readonly #statements = new Map<string, Database.Statement>();

  constructor(file: string) {
    this.#db = new Database(file);
    // A short log is soon written over in place, which is quicker to flush than one that grows.
    translated(() =>
      this.#db.exec(
        'PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON; PRAGMA wal_autocheckpoint = 200',
      ),
    );
    const [header] = this.all(z.object({ user_version: z.number() }), 'PRAGMA user_version');
    const format = header?.user_version ?? 0;
    if (format === 0) this.transaction(() => translated(() => this.#db.exec(SCHEMA)));
    if (format > FORMAT)
      throw new Fault('format_too_new', `${file} is from a newer Wakeful. Upgrade to open it.`);
  }

  all<T>(shape: z.ZodType<T>, sql: string, ...parameters: Parameter[]): T[] {
    return translated(() => this.#prepared(sql).all(parameters)).map((row) => shape.parse(row));
  }

  run(sql: string, ...parameters: Parameter[]): Database.RunResult {
    return translated(() => this.#prepared(sql).run(parameters));
  }

  /** The log is written in order, so flushing one transaction also flushes the `transient` ones before it. */
  transaction<T>(work: () => T, { transient = false } = {}): T {
    try {
      translated(() => this.#db.exec(`${transient ? 'PRAGMA synchronous = NORMAL; ' : ''}BEGIN IMMEDIATE`));
      const result = work();
      translated(() => this.#db.exec('COMMIT'));
      return result;
    } finally {
      if (this.#db.inTransaction) this.#db.exec('ROLLBACK');
      if (transient) this.#db.exec('PRAGMA synchronous = FULL');
    }
  }

  /** Empties the write-ahead log, which would otherwise keep erased content. */
  checkpoint(): void {
    translated(() => this.#db.exec('PRAGMA wal_checkpoint(TRUNCATE)'));
  }

  /** Rewrites the file. `secure_delete` misses the copies of a row that are left when a page is split. */
  rebuild(): void {
    translated(() => this.#db.exec('VACUUM'));
    this.checkpoint();
  }

  close(): void {
    this.#statements.clear();
    this.#db.close();
  }

  #prepared(sql: string): Database.Statement {
    const statement = this.#statements.get(sql) ?? this.#db.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }
}

function translated<T>(work: () => T): T {
  try {
    return work();
  } catch (cause) {
    const code = systemCodeOf(cause);
    if (isOutOfSpace(cause)) throw diskFull(cause);
    if (code?.startsWith('SQLITE_IOERR') || code === 'SQLITE_BUSY') {
      throw new Fault('unavailable', `The database could not be used (${code}).`, { cause });
    }
    throw cause;
  }
}
