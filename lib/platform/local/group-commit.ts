import { setImmediate } from 'node:timers/promises';
import type { Sqlite } from './database.ts';

/** The answers to a large group are spread over several passes of the event loop, so that its sockets are read in between. */
const ANSWERS_PER_PASS = 8;

interface Waiting<T> {
  work(): T;
  transient: boolean;
  resolve(result: T): void;
  reject(error: unknown): void;
}

/** Lets waiting transactions share one flush to disk. None is answered, or seen by a reader, before that flush. */
export class GroupCommit<T> {
  readonly #db: Sqlite;
  readonly #onRollback: () => void;
  readonly #waiting: Waiting<T>[] = [];
  #isDraining = false;

  constructor(db: Sqlite, onRollback: () => void) {
    this.#db = db;
    this.#onRollback = onRollback;
  }

  add(work: () => T, { transient = false } = {}): Promise<T> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ work, transient, resolve, reject });
      if (!this.#isDraining) void this.#drain();
    });
  }

  async #drain(): Promise<void> {
    this.#isDraining = true;
    await setImmediate();
    while (this.#waiting.length > 0) {
      const answers = this.#commit(this.#waiting.splice(0));
      while (answers.length > 0) {
        for (const answer of answers.splice(0, ANSWERS_PER_PASS)) answer();
        await setImmediate();
      }
    }
    this.#isDraining = false;
  }

  /** Commits a group, and returns the functions that settle its callers' promises. */
  #commit(group: Waiting<T>[]): (() => void)[] {
    const work = () =>
      group.map((one) => {
        const result = one.work();
        return () => one.resolve(result);
      });
    try {
      return this.#db.transaction(work, { transient: group.every(({ transient }) => transient) });
    } catch (error) {
      this.#onRollback();
      // A transaction that cannot be written must not fail the others in its group.
      return group.length > 1 ? group.flatMap((one) => this.#commit([one])) : [() => group[0]?.reject(error)];
    }
  }
}
