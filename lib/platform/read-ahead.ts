import { LRUCache } from 'lru-cache';
import { type Blob, type BlobEntry, type Blobs, collected } from './blobs.ts';
import type { Platform } from './platform.ts';
import { keyOf, type Row, type Table } from './table.ts';

const MAX_READS = 40;

/** Makes one read again, through a later occasion's ports. */
type Replay = (ports: Pick<Platform, 'table' | 'blobs'>) => Promise<unknown>;

/** By occasion: what was read the last time, and of that, what was read the time before too. */
const habits = new LRUCache<string, { last: Set<string>; usual: Replay[] }>({ max: 2000 });

/** Where a read looks: a partition or a blob root, and a key or prefix in it. */
interface Spot {
  place: string;
  key: string;
}

type Answers<T> = Map<string, Spot & { answer: Promise<T> }>;

/**
 * Starts, all at once, the reads that this occasion needed before, so that code which makes them one after another
 * waits for one round trip. Until `end`, a read may be as old as this object, unless it has been written to through here.
 */
export class ReadAhead {
  readonly platform: Platform;
  readonly #occasion: string;
  readonly #live: string[];
  readonly #made = new Map<string, Replay>();
  readonly #rows: Answers<Row | undefined> = new Map();
  readonly #ranges: Answers<Row[]> = new Map();
  readonly #blobs: Answers<Blob | undefined> = new Map();
  readonly #folders: Answers<BlobEntry[]> = new Map();
  #open = true;

  /** Keys that start with one of `live` are always read afresh. */
  constructor(platform: Platform, occasion: string, live: string[]) {
    this.#occasion = occasion;
    this.#live = live;
    this.platform = {
      ...platform,
      table: this.#table(platform.table),
      blobs: (root) => this.#folder(root, platform.blobs(root)),
    };
    for (const replay of habits.get(occasion)?.usual ?? []) replay(this.platform).catch(() => undefined);
    // Only what is really asked for counts towards the next time.
    this.#made.clear();
  }

  /** From now on, every read goes to storage. */
  end(): void {
    if (!this.#open) return;
    this.#open = false;
    this.#forget(() => true);
    const last = habits.get(this.#occasion)?.last;
    const usual = [...this.#made].filter(([id]) => last?.has(id) ?? true).map(([, replay]) => replay);
    habits.set(this.#occasion, { last: new Set(this.#made.keys()), usual });
  }

  #table(table: Table): Table {
    return {
      get: (place, key) =>
        this.#read(this.#rows, { place, key }, 'row', () => table.get(place, key), replayRow(place, key)),
      range: (place, range) =>
        this.#read(
          this.#ranges,
          { place, key: range.prefix },
          range,
          () => table.range(place, range),
          replayRange(place, range),
        ),
      transact: (place, writes, options) =>
        this.#written(
          place,
          writes.filter(({ kind }) => kind !== 'check').map(keyOf),
          table.transact(place, writes, options),
        ),
      due: (until) => table.due(until),
      shred: () => table.shred(),
      watch: (...given) => table.watch(...given),
    };
  }

  #folder(place: string, blobs: Blobs): Blobs {
    const shallow = (key: string) =>
      this.#read(
        this.#folders,
        { place, key },
        'folder',
        () => collected(blobs.list(key, { shallow: true })),
        replayFolder(place, key),
      );
    return {
      get: (key, version) =>
        version
          ? blobs.get(key, version)
          : this.#read(this.#blobs, { place, key }, 'blob', () => blobs.get(key), replayBlob(place, key)),
      list: (folder, options) =>
        options?.shallow && this.#open ? each(shallow(folder)) : blobs.list(folder, options),
      put: (key, ...rest) => this.#written(place, [key], blobs.put(key, ...rest)),
      delete: (key, options) => this.#written(place, [key], blobs.delete(key, options)),
      exists: (key) => blobs.exists(key),
      versions: (key) => blobs.versions(key),
      versionedKeys: () => blobs.versionedKeys(),
      purgeVersion: (key, id) => blobs.purgeVersion(key, id),
      purge: (key) => blobs.purge(key),
    };
  }

  #read<T>(
    answers: Answers<T>,
    spot: Spot,
    how: unknown,
    read: () => Promise<T>,
    replay: Replay,
  ): Promise<T> {
    if (!this.#open || this.#live.some((prefix) => spot.key.startsWith(prefix))) return read();
    const id = JSON.stringify([spot, how]);
    if (this.#made.size < MAX_READS) this.#made.set(id, replay);
    const known = answers.get(id)?.answer;
    if (known) return known;
    const answer = read();
    answers.set(id, { ...spot, answer });
    answer.catch(() => answers.delete(id));
    return answer;
  }

  /** A write that fails shows that something was out of date, and not what. */
  async #written<T extends { ok: boolean }>(place: string, keys: string[], write: Promise<T>): Promise<T> {
    const ok = await write.then(
      (result) => result.ok,
      () => false,
    );
    this.#forget((spot) => !ok || (spot.place === place && keys.some((key) => key.startsWith(spot.key))));
    return write;
  }

  #forget(isStale: (spot: Spot) => boolean): void {
    for (const answers of [this.#rows, this.#ranges, this.#blobs, this.#folders]) {
      for (const [id, spot] of answers) if (isStale(spot)) answers.delete(id);
    }
  }
}

// Made out here, so that a habit keeps no occasion's answers alive.
const replayRow =
  (place: string, key: string): Replay =>
  ({ table }) =>
    table.get(place, key);
const replayRange =
  (place: string, range: Parameters<Table['range']>[1]): Replay =>
  ({ table }) =>
    table.range(place, range);
const replayBlob =
  (place: string, key: string): Replay =>
  ({ blobs }) =>
    blobs(place).get(key);
const replayFolder =
  (place: string, key: string): Replay =>
  ({ blobs }) =>
    collected(blobs(place).list(key, { shallow: true }));

async function* each<T>(items: Promise<T[]>): AsyncIterable<T> {
  yield* await items;
}
