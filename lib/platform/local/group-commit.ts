import type { Sqlite } from './database.ts';

interface Waiting<T> {
  work(): T;
  transient: boolean;
  resolve(result: T): void;
  reject(error: unknown): void;
}

/** The transactions of one turn of the event loop share a flush to disk. None is answered, or seen by a reader, before that. */
export class GroupCommit<T> {
  readonly #db: Sqlite;
  readonly #onRollback: () => void;
  readonly #waiting: Waiting<T>[] = [];

  constructor(db: Sqlite, onRollback: () => void) {
    this.#db = db;
    this.#onRollback = onRollback;
  }

  add(work: () => T, { transient = false } = {}): Promise<T> {
    return new Promise((resolve, reject) => {
      if (this.#waiting.push({ work, transient, resolve, reject }) === 1)
        setImmediate(() => this.#commit(this.#waiting.splice(0)));
    });
  }

  #commit(group: Waiting<T>[]): void {
    try {
      const transient = group.every((one) => one.transient);
      const results = this.#db.transaction(() => group.map(({ work }) => work()), { transient });
      for (const [index, result] of results.entries()) group[index]?.resolve(result);
    } catch (error) {
      this.#onRollback();
      // One that cannot be written must not take the others with it.
      if (group.length > 1) for (const one of group) this.#commit([one]);
      else group[0]?.reject(error);
    }
  }
}
