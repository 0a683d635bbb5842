import type { Query, Table, VectorQuery } from '@lancedb/lancedb';
import type { z } from 'zod';
import { commonJs } from '../../../platform/common-js.ts';
import { giveWay } from '../../../platform/give-way.ts';

/** Other requests get their turn each time that this many rows have been read. */
const ROWS_AT_ONCE = 2000;

/** LanceDB takes a while to load, and only some functions carry it. */
export async function loadLance() {
  // LanceDB's own warnings would bypass our log.
  process.env.LANCEDB_LOG ??= 'error';
  // By default LanceDB builds a whole full-text index in memory, once for each core. The size is in MiB.
  process.env.LANCE_FTS_NUM_SHARDS ??= '1';
  process.env.LANCE_FTS_PARTITION_SIZE ??= '8';
  const [lancedb, arrow] = await Promise.all([commonJs(import('#lancedb')), import('apache-arrow')]);
  return { lancedb, arrow };
}

export type Lance = Awaited<ReturnType<typeof loadLance>>;

/** Quotes text as an SQL string. A single quote is the only character that means anything inside one. */
export function quoted(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}

export function among(column: string, values: Iterable<string>): string {
  const list = [...values].map(quoted).join(', ');
  return list === '' ? 'false' : `${column} IN (${list})`;
}

/** Reads by column, which is several times faster than Arrow's row objects. */
export async function select<Shape extends z.ZodObject>(
  query: Query | VectorQuery,
  shape: Shape,
): Promise<z.infer<Shape>[]> {
  const names = Object.keys(shape.shape);
  const table = await query.select(names).toArrow();
  const rows: z.infer<Shape>[] = [];
  for (let start = 0; start < table.numRows; start += ROWS_AT_ONCE) {
    if (start > 0) await giveWay();
    const part = table.slice(start, Math.min(table.numRows, start + ROWS_AT_ONCE));
    const columns = names.map((name) => [...(part.getChild(name) ?? [])]);
    for (let row = 0; row < part.numRows; row++)
      rows.push(shape.parse(Object.fromEntries(names.map((name, column) => [name, columns[column]?.[row]]))));
  }
  return rows;
}

/** Merges small files, and erases old versions. Only one process ever has this folder open. */
export async function tidy(table: Table): Promise<void> {
  await table.optimize({ cleanupOlderThan: new Date(Date.now() + 1000), deleteUnverified: true });
}
