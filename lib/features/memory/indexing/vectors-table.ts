import type { Connection, Table } from '@lancedb/lancedb';
import { z } from 'zod';
import { derivedId } from '../../../platform/ids.ts';
import { type Lance, select, tidy } from './lance.ts';

/** Below this many rows, reading every vector is as fast as using an index, and exact. */
const INDEX_FROM_ROWS = 2000;

/** The index keeps one bit a dimension, so this many times the wanted rows are compared in full. */
const REFINE_FACTOR = 3;

const Hash = z.object({ hash: z.string() });
const Near = Hash.extend({ _distance: z.number() });

export const vectorsTableName = (embedder: string) => `vectors_${derivedId(embedder).slice(0, 12)}`;

/** The bits of the nearest 16-bit float to a part of a unit vector. Arrow's own conversion drops the carry when it rounds up. */
export function halfPrecisionBits(value: number): number {
  const size = Math.abs(value);
  const exponent = Math.max(-14, Math.floor(Math.log2(size)));
  return (value < 0 ? 0x8000 : 0) + (exponent + 14) * 1024 + Math.round(size * 2 ** (10 - exponent));
}

/** One embedder's vectors, by the hash of their text: a line that moves or repeats is embedded once. */
export class VectorsTable {
  readonly #lance: Lance;
  readonly #db: Connection;
  readonly #name: string;
  #table: Table | undefined;

  private constructor(lance: Lance, db: Connection, name: string, table: Table | undefined) {
    this.#lance = lance;
    this.#db = db;
    this.#name = name;
    this.#table = table;
  }

  /** The table is made by the first vectors, which give it its width. */
  static async open(lance: Lance, db: Connection, name: string, exists: boolean): Promise<VectorsTable> {
    return new VectorsTable(lance, db, name, exists ? await db.openTable(name) : undefined);
  }

  get isEmpty(): boolean {
    return this.#table === undefined;
  }

  async hashes(): Promise<Set<string>> {
    return new Set(this.#table ? (await select(this.#table.query(), Hash)).map(({ hash }) => hash) : []);
  }

  async add(hashes: string[], vectors: Float32Array[]): Promise<void> {
    const width = vectors[0]?.length;
    if (!width) return;
    const data = this.#toArrow(hashes, vectors, width, await this.#isWide());
    if (this.#table) await this.#table.add(data);
    else this.#table = await this.#db.createTable(this.#name, data);
  }

  /** The cosine similarity of each of the nearest vectors, by its hash. */
  async nearest(vector: Float32Array, limit: number): Promise<Map<string, number>> {
    if (!this.#table) return new Map();
    const query = this.#table
      .query()
      .nearestTo(vector)
      .distanceType('cosine')
      .refineFactor(REFINE_FACTOR)
      .limit(limit);
    return new Map((await select(query, Near)).map(({ hash, _distance }) => [hash, 1 - _distance]));
  }

  /** Writes the table again with only these vectors. A mere delete would leave the others in its files. */
  async keepOnly(hashes: Set<string>): Promise<void> {
    if (!this.#table) return;
    const all = await this.#table.query().toArrow();
    const kept = all.toArray().filter(({ hash }) => hashes.has(hash));
    const width = all.getChild('vector')?.type.listSize;
    const data = this.#toArrow(
      kept.map(({ hash }) => hash),
      kept.map(({ vector }) => vector.toArray()),
      width,
      await this.#isWide(),
    );
    this.close();
    this.#table = await this.#db.createTable(this.#name, data, { mode: 'overwrite' });
    await this.compact();
  }

  async isLagging(): Promise<boolean> {
    const stats = await this.#table?.indexStats('vector_idx');
    return (stats?.numUnindexedRows ?? (await this.#table?.countRows()) ?? 0) >= INDEX_FROM_ROWS;
  }

  async compact(): Promise<void> {
    if (!this.#table) return;
    await tidy(this.#table);
    if ((await this.#table.countRows()) < INDEX_FROM_ROWS) return;
    await this.#table.createIndex('vector', {
      config: this.#lance.lancedb.Index.ivfRq({ distanceType: 'cosine' }),
    });
    await tidy(this.#table);
  }

  async isIndexed(): Promise<boolean> {
    return (await this.#table?.indexStats('vector_idx')) !== undefined;
  }

  close(): void {
    this.#table?.close();
  }

  /** A table that an earlier release made has 32 bits a dimension, and keeps them until it is built again. */
  async #isWide(): Promise<boolean> {
    const field = (await this.#table?.schema())?.fields.find(({ name }) => name === 'vector');
    return field?.type.children[0]?.type.precision === this.#lance.arrow.Precision.SINGLE;
  }

  /** Sixteen bits a dimension halve the table, and move a similarity by less than 0.001. A `Uint16Array` has them already. */
  #toArrow(hashes: string[], vectors: (Float32Array | Uint16Array)[], width: number, isWide: boolean) {
    const { Field, FixedSizeList, Float16, Float32, makeData, makeVector, Table, Utf8, vectorFromArray } =
      this.#lance.arrow;
    const values = new (isWide ? Float32Array : Uint16Array)(vectors.length * width);
    for (const [index, vector] of vectors.entries()) {
      const isReady = isWide || vector instanceof Uint16Array;
      values.set(isReady ? vector : vector.map(halfPrecisionBits), index * width);
    }
    const item = isWide ? new Float32() : new Float16();
    const type = new FixedSizeList(width, new Field('item', item, true));
    const child = makeData({ type: item, data: values });
    return new Table({
      hash: vectorFromArray(hashes, new Utf8()),
      vector: makeVector(makeData({ type, length: vectors.length, child })),
    });
  }
}
