import { setImmediate } from 'node:timers/promises';
import { z } from 'zod';
import { isFolder } from '../blobs.ts';
import { isOutage } from '../fault.ts';
import { LAST_CHARACTER } from '../table.ts';
import type { Sqlite } from './database.ts';

const Version = z.object({
  id: z.number(),
  root: z.string(),
  key: z.string(),
  at: z.number(),
  /** Null for a deletion. */
  etag: z.string().nullable(),
  note: z.string().nullable(),
  size: z.number(),
});
export type Version = z.infer<typeof Version>;

const WithBody = z.object({
  etag: z.string(),
  note: z.string().nullable(),
  body: z.instanceof(ArrayBuffer).transform((bytes) => Buffer.from(bytes)),
});

const Key = Version.pick({ key: true });
const Sized = Version.pick({ id: true, size: true });

/** Each deleted byte is overwritten, so a purge lets other work in after this many bytes. */
const PURGED_BYTES_PER_STEP = 2_000_000;
const ROW_BYTES = 2000;

const COLUMNS = 'id, root, key, at, etag, note, size';
const HAPPENED = 'id NOT IN (SELECT value FROM json_each(?))';

export interface NewVersion {
  content: { body: Buffer; etag: string } | undefined;
  note: string | null;
  at: number;
}

/**
 * The history of local files. A version is recorded as unsettled before the disk changes and settled
 * after, so that a crash in between can be resolved by looking at the file.
 */
export class VersionLog {
  readonly #db: Sqlite;
  /**
   * Whether each write reached the disk, by version id, until that outcome is stored. No version is added before then.
   */
  readonly #outcomes = new Map<number, boolean>();

  constructor(db: Sqlite) {
    this.#db = db;
  }

  newestFirst(root: string, key: string, limit: number, before = Number.MAX_SAFE_INTEGER): Version[] {
    const sql = `SELECT ${COLUMNS} FROM versions WHERE root = ? AND key = ? AND id < ? AND ${HAPPENED} ORDER BY id DESC LIMIT ?`;
    return this.#db.all(Version, sql, root, key, before, this.#failed(), limit);
  }

  lastNoted(root: string, key: string): Version | undefined {
    const sql = `SELECT ${COLUMNS} FROM versions WHERE root = ? AND key = ? AND note IS NOT NULL AND ${HAPPENED} ORDER BY id DESC LIMIT 1`;
    return this.#db.all(Version, sql, root, key, this.#failed())[0];
  }

  content(root: string, key: string, id: string): z.infer<typeof WithBody> | undefined {
    const sql =
      'SELECT etag, note, body FROM versions WHERE root = ? AND key = ? AND id = ? AND etag IS NOT NULL';
    return this.#db.all(WithBody, sql, root, key, id)[0];
  }

  add(root: string, key: string, { content, note, at }: NewVersion): number {
    this.#storeOutcomes();
    const sql = 'INSERT INTO versions (root, key, at, etag, note, size, body) VALUES (?, ?, ?, ?, ?, ?, ?)';
    const body = content?.body ?? null;
    const added = this.#db.run(sql, root, key, at, content?.etag ?? null, note, body?.length ?? 0, body);
    return Number(added.lastInsertRowid);
  }

  addUnsettled<T extends NewVersion & { key: string }>(root: string, versions: T[]): (T & { id: number })[] {
    this.#storeOutcomes();
    return this.#db.transaction(() =>
      versions.map((version) => {
        const id = this.add(root, version.key, version);
        this.#db.run('INSERT INTO unsettled VALUES (?)', id);
        return { ...version, id };
      }),
    );
  }

  /**
   * Records whether writes happened. If a full disk cannot store that either, the outcome still applies from memory.
   */
  settle(ids: number[], happened: boolean): void {
    for (const id of ids) this.#outcomes.set(id, happened);
    try {
      this.#storeOutcomes();
    } catch (error) {
      if (!isOutage(error)) throw error;
    }
  }

  unsettled(): Version[] {
    return this.#db.all(Version, `SELECT ${COLUMNS} FROM unsettled JOIN versions USING (id)`);
  }

  keys(root: string): string[] {
    const sql = 'SELECT DISTINCT key FROM versions WHERE root = ? ORDER BY key';
    return this.#db.all(Key, sql, root).map(({ key }) => key);
  }

  purgeVersion(root: string, key: string, id: string): void {
    this.#db.run('DELETE FROM versions WHERE root = ? AND key = ? AND id = ?', root, key, id);
    this.#db.checkpoint();
  }

  async purge(root: string, keyOrFolder: string): Promise<void> {
    const last = isFolder(keyOrFolder) ? keyOrFolder + LAST_CHARACTER : keyOrFolder;
    const lastRoot = keyOrFolder === '' ? root + LAST_CHARACTER : root;
    const sql = 'SELECT id, size FROM versions WHERE root BETWEEN ? AND ? AND key BETWEEN ? AND ?';
    const steps = inSteps(this.#db.all(Sized, sql, root, lastRoot, keyOrFolder, last));
    for (const [index, ids] of steps.entries()) {
      if (index > 0) await setImmediate();
      this.#db.run('DELETE FROM versions WHERE id IN (SELECT value FROM json_each(?))', JSON.stringify(ids));
      this.#db.checkpoint();
    }
  }

  /** Returns an id such that every version that is being written, or is written later, has that id or a higher one. */
  nextId(): number {
    const sql = `SELECT coalesce((SELECT min(id) FROM unsettled),
      (SELECT seq + 1 FROM sqlite_sequence WHERE name = 'versions'), 1) AS id`;
    return this.#db.all(Version.pick({ id: true }), sql)[0]?.id ?? 1;
  }

  /** The last settled version of each file. */
  latest(): Version[] {
    const sql = `SELECT ${COLUMNS} FROM versions WHERE id IN
      (SELECT max(id) FROM versions WHERE id NOT IN unsettled GROUP BY root, key) ORDER BY id`;
    return this.#db.all(Version, sql);
  }

  #storeOutcomes(): void {
    if (this.#outcomes.size === 0) return;
    const store = () => {
      for (const [id, happened] of this.#outcomes) {
        if (!happened) this.#db.run('DELETE FROM versions WHERE id = ?', id);
        this.#db.run('DELETE FROM unsettled WHERE id = ?', id);
      }
    };
    // An outcome that a power cut undoes is worked out again from the file.
    this.#db.transaction(store, { transient: true });
    this.#outcomes.clear();
  }

  #failed(): string {
    return JSON.stringify([...this.#outcomes].flatMap(([id, happened]) => (happened ? [] : id)));
  }
}

function inSteps(versions: z.infer<typeof Sized>[]): number[][] {
  const steps: number[][] = [];
  let bytes = PURGED_BYTES_PER_STEP;
  for (const { id, size } of versions) {
    if (bytes >= PURGED_BYTES_PER_STEP) {
      steps.push([]);
      bytes = 0;
    }
    steps.at(-1)?.push(id);
    bytes += size + ROW_BYTES;
  }
  return steps;
}
