interface Watcher {
  prefix: string;
  wake(): void;
}

/** Tells readers in this process about commits, so that they need not poll. */
export class Watchers {
  readonly #byPartition = new Map<string, Set<Watcher>>();

  notify(partition: string, keys: string[]): void {
    for (const watcher of this.#byPartition.get(partition) ?? []) {
      if (keys.some((key) => key.startsWith(watcher.prefix))) watcher.wake();
    }
  }

  async *watch(partition: string, prefix: string, signal: AbortSignal): AsyncIterable<void> {
    const watcher: Watcher = { prefix, wake: () => undefined };
    const onAbort = () => watcher.wake();
    const watchers = this.#byPartition.get(partition) ?? new Set();
    this.#byPartition.set(partition, watchers.add(watcher));
    signal.addEventListener('abort', onAbort);

    try {
      do {
        // The promise is made before the reader reads, so that a commit during its read is not missed.
        const changed = new Promise<void>((resolve) => {
          watcher.wake = resolve;
        });
        yield;
        if (!signal.aborted) await changed;
      } while (!signal.aborted);
    } finally {
      signal.removeEventListener('abort', onAbort);
      watchers.delete(watcher);
      if (watchers.size === 0) this.#byPartition.delete(partition);
    }
  }
}
