import type { Sqlite } from './database.ts';

interface Waiting<T> {
  work(): T;
  resolve(result: T): void;
  reject(error: unknown): void;
}

/** The transactions of one turn of the event loop share a flush to disk. None is answered, or seen by a reader, before that. */
export class GroupCommit<T> {
  readonly #db: Sqlite;
  readonly #waiting: Waiting<T>[] = [];

  constructor(db: Sqlite) {
    this.#db = db;
  }

  add(work: () => T): Promise<T> {
    return new Promise((resolve, reject) => {
      if (this.#waiting.push({ work, resolve, reject }) === 1)
        setImmediate(() => this.#commit(this.#waiting.splice(0)));
    });
  }

  #commit(group: Waiting<T>[]): void {
    try {
      const results = this.#db.transaction(() => group.map(({ work }) => work()));
      for (const [index, result] of results.entries()) group[index]?.resolve(result);
    } catch (error) {
      // One that cannot be written must not take the others with it.
      if (group.length > 1) for (const one of group) this.#commit([one]);
      else group[0]?.reject(error);
    }
  }
}
