import { LRUCache } from 'lru-cache';
import type { Range, Row } from '../table.ts';

const CACHED_CHARS = 4_000_000;
const ROW_OVERHEAD_CHARS = 400;

/** A turn reads a dozen short ranges, most of them empty, and some of them several times. */
const MAX_PARTITIONS = 500;
const MAX_RANGES_EACH = 32;
const MAX_RANGE_CHARS = 2000;

const sizeOf = (row: Row | undefined) => (row?.data.length ?? 0) + ROW_OVERHEAD_CHARS;

/** SQLite stores a lone surrogate as U+FFFD, so names are compared in that form. */
const nameOf = (partition: string, key: string) => `${partition.length} ${partition}${key}`.toWellFormed();

interface CachedRange {
  prefix: string;
  rows: Row[];
}

/** Current rows, the absence of rows, and short ranges. It stays true only if it is told of every write. */
export class RowCache {
  readonly #rows = new LRUCache<string, { row: Row | undefined }>({
    maxSize: CACHED_CHARS,
    sizeCalculation: ({ row }) => sizeOf(row),
  });
  readonly #ranges = new LRUCache<string, Map<string, CachedRange>>({
    max: MAX_PARTITIONS,
  });

  row(partition: string, key: string, read: () => Row | undefined): Row | undefined {
    const name = nameOf(partition, key);
    const known = this.#rows.get(name);
    if (known) return known.row;
    const row = read();
    this.#rows.set(name, { row });
    return row;
  }

  range(partition: string, { prefix, after, reverse, limit }: Range, read: () => Row[]): Row[] {
    // A later page is seldom read twice.
    if (after !== undefined) return read();
    const name = `${reverse} ${limit} ${prefix}`;
    const ranges = this.#ranges.get(partition.toWellFormed()) ?? new Map<string, CachedRange>();
    const known = ranges.get(name);
    if (known) return [...known.rows];

    const rows = read();
    if (rows.reduce((sum, row) => sum + sizeOf(row), 0) > MAX_RANGE_CHARS) return rows;
    if (ranges.size >= MAX_RANGES_EACH) ranges.clear();
    ranges.set(name, { prefix: prefix.toWellFormed(), rows: [...rows] });
    this.#ranges.set(partition.toWellFormed(), ranges);
    return rows;
  }

  /** Notes a write. There is no `row` after a deletion. */
  written(partition: string, key: string, row: Row | undefined): void {
    this.#rows.set(nameOf(partition, key), { row });
    const ranges = this.#ranges.peek(partition.toWellFormed());
    const stored = key.toWellFormed();
    ranges?.forEach(({ prefix }, name) => {
      if (stored.startsWith(prefix)) ranges.delete(name);
    });
  }

  clear(): void {
    this.#rows.clear();
    this.#ranges.clear();
  }
}
