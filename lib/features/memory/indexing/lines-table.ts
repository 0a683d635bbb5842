import type { Connection, Table } from '@lancedb/lancedb';
import type { RecordBatch } from 'apache-arrow';
import { z } from 'zod';
import { giveWay } from '../../../platform/give-way.ts';
import { among, type Lance, select, tidy } from './lance.ts';
import { type Row, TERMS_VERSION, Unit } from './rows.ts';

/** A change to the columns needs a new name: the table is then built again. */
export const LINES_TABLE = 'lines_1';

/** Terms arrive ready from our own tokeniser, so LanceDB only splits them. */
const PREPARED_TERMS = {
  baseTokenizer: 'whitespace',
  stem: false,
  removeStopWords: false,
  asciiFolding: false,
  lowercase: false,
  maxTokenLength: 200,
} as const;

/** Other requests get their turn each time that this many rows have been converted. */
const ROWS_AT_ONCE = 1000;

const HeaderRow = Unit.pick({ source: true, hash: true, place: true, chunk: true, text: true });
const ScoredUnit = Unit.extend({ _score: z.number() });
const ScoredChunk = z.object({ id: z.string(), _score: z.number() });
const Embeddable = Unit.pick({ hash: true, text: true });

/** Groups of search terms, each with the weight that it has in the score. */
export type WeightedTerms = { terms: string[]; boost: number }[];

/** What the table holds of one source. */
export interface Header {
  source: string;
  etag: string;
  units: number;
  problem: string;
  /** True if an earlier tokeniser made the source's terms. */
  outdated: boolean;
}

export function headerOf({ source, hash, place, chunk, text }: z.infer<typeof HeaderRow>): Header {
  return { source, etag: hash, units: place, problem: text, outdated: chunk !== TERMS_VERSION };
}

/** The lines of every source, with a full-text index on lines and another on chunks. */
export class LinesTable {
  readonly #lance: Lance;
  readonly #table: Table;

  private constructor(lance: Lance, table: Table) {
    this.#lance = lance;
    this.#table = table;
  }

  static async open(lance: Lance, db: Connection, exists: boolean): Promise<LinesTable> {
    const lines = new LinesTable(
      lance,
      await (exists ? db.openTable(LINES_TABLE) : db.createEmptyTable(LINES_TABLE, schemaOf(lance))),
    );
    if (!exists) await lines.#indexTerms();
    return lines;
  }

  /** Replaces the table with an empty one, and erases its old files. */
  static async overwrite(lance: Lance, db: Connection): Promise<LinesTable> {
    const lines = new LinesTable(
      lance,
      await db.createEmptyTable(LINES_TABLE, schemaOf(lance), { mode: 'overwrite' }),
    );
    await lines.#indexTerms();
    await tidy(lines.#table);
    return lines;
  }

  async headers(): Promise<Header[]> {
    return (await select(this.#table.query().where("kind = 'header'"), HeaderRow)).map(headerOf);
  }

  async replace(sources: string[], rows: Row[]): Promise<void> {
    if (sources.length > 0) await this.#table.delete(among('source', sources));
    if (rows.length === 0) return;
    const batches: RecordBatch[] = [];
    for (let start = 0; start < rows.length; start += ROWS_AT_ONCE) {
      batches.push(...this.#toArrow(rows.slice(start, start + ROWS_AT_ONCE)).batches);
      await giveWay();
    }
    await this.#table.add(new this.#lance.arrow.Table(batches));
  }

  async matchUnits(
    terms: WeightedTerms,
    filter: string | undefined,
    limit: number,
  ): Promise<(Unit & { score: number })[]> {
    const found = await select(this.#match('terms', terms, filter).limit(limit), ScoredUnit);
    return found.map(({ _score, ...unit }) => ({ ...unit, score: _score }));
  }

  async matchChunks(
    terms: WeightedTerms,
    filter: string | undefined,
    limit: number,
  ): Promise<Map<string, number>> {
    const found = await select(this.#match('context', terms, filter).limit(limit), ScoredChunk);
    return new Map(found.map(({ id, _score }) => [id, _score]));
  }

  units(filter: string, limit: number): Promise<Unit[]> {
    return select(this.#table.query().where(`line > 0 AND ${filter}`).limit(limit), Unit);
  }

  /** Each distinct text, by its hash. */
  async texts(): Promise<Map<string, string>> {
    const units = await select(this.#table.query().where("kind = 'unit'"), Embeddable);
    return new Map(units.map(({ hash, text }) => [hash, text]));
  }

  /** Rows outside the full-text index are searched too, but slowly, and scored by the statistics of the rest. */
  async isLagging(): Promise<boolean> {
    const { numIndexedRows = 0, numUnindexedRows = 1 } = (await this.#table.indexStats('terms_idx')) ?? {};
    return numUnindexedRows > Math.min(1000, numIndexedRows / 5);
  }

  async compact(): Promise<void> {
    await tidy(this.#table);
    // An index of usual size is four files when it is built afresh, and gains three each time that it is extended.
    await this.#indexTerms();
    await tidy(this.#table);
  }

  close(): void {
    this.#table.close();
  }

  async #indexTerms(): Promise<void> {
    for (const column of ['terms', 'context']) {
      await this.#table.createIndex(column, { config: this.#lance.lancedb.Index.fts(PREPARED_TERMS) });
    }
  }

  /** Converts whole columns at a time, because LanceDB's own conversion of rows takes ten times as long. */
  #toArrow(rows: Row[]) {
    const { Table, vectorFromArray } = this.#lance.arrow;
    const columns = schemaOf(this.#lance).fields.map(({ name, type }) => [
      name,
      vectorFromArray(
        rows.map((row) => Reflect.get(row, name)),
        type,
      ),
    ]);
    return new Table(Object.fromEntries(columns));
  }

  #match(column: string, groups: WeightedTerms, filter: string | undefined) {
    const { BooleanQuery, MatchQuery, Occur } = this.#lance.lancedb;
    const matches = groups.map(({ terms, boost }) => new MatchQuery(terms.join(' '), column, { boost }));
    const any =
      matches.length === 1 && matches[0]
        ? matches[0]
        : new BooleanQuery(matches.map((match) => [Occur.Should, match]));
    const query = this.#table.query().fullTextSearch(any);
    return filter ? query.where(filter) : query;
  }
}

function schemaOf({ arrow: { Bool, Field, Int32, Schema, Utf8 } }: Lance) {
  const texts = ['kind', 'id', 'source', 'session', 'chunk', 'hash', 'text', 'terms', 'context'];
  return new Schema([
    ...texts.map((name) => new Field(name, new Utf8(), true)),
    ...['place', 'line', 'position', 'day'].map((name) => new Field(name, new Int32(), true)),
    new Field('untrusted', new Bool(), true),
  ]);
}
