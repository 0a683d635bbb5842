import { mkdir, readdir } from 'node:fs/promises';
import type { Connection } from '@lancedb/lancedb';
import pMap from 'p-map';
import { readProfile } from '../../../core/accounts/profile.ts';
import { isIndexed } from '../../../core/workspace/change-log.ts';
import type { Workspace } from '../../../core/workspace/workspace.ts';
import { isFault } from '../../../platform/fault.ts';
import type { Stored } from '../../../platform/record-type.ts';
import { inThread } from '../../../platform/threads.ts';
import { isEditable } from '../../../platform/user-scope.ts';
import { loadLance } from './lance.ts';
import { type Header, headerOf, LINES_TABLE, LinesTable } from './lines-table.ts';
import { isIndexedByNameOnly, LATER, OtherFiles } from './other-files.ts';
import { conversationOf, makingRows, type Row, rowsOf, type Source } from './rows.ts';
import { listExchanges, listFiles, readSource } from './sources.ts';
import { VectorsTable, vectorsTableName } from './vectors-table.ts';

/**
 * The header of this made-up source marks that every source has been read once. A table without it is still
 * being built. The name changes whenever more kinds of file are indexed, so that older tables take them in.
 */
const BUILT: Source = { name: ':built-2', etag: '', day: undefined, text: '', untrusted: [] };

/** A commit takes this many sources, or about this much text. */
const BATCH_SOURCES = 500;
const BATCH_CHARS = 2_000_000;
const READ_CONCURRENCY = 25;

/** A search itself renews the terms of an index of up to this many lines. A larger one is left to the indexer. */
const RENEWED_AT_ONCE = 500;

/**
 * Scanning for files that were changed in an editor may take this share of the time. A scan that is faster than
 * FREE_SCAN_MS, as in a small workspace, is repeated on every search.
 */
const SCAN_SHARE = 0.05;
const FREE_SCAN_MS = 4;

/** The size of each of LanceDB's two caches for one open index. Its defaults are gigabytes. */
const CACHE_BYTES = 64n * 1024n * 1024n;

/** One agent's open tables, and what this process knows of how far they are behind. Use it one task at a time. */
export class MemoryIndex {
  lines: LinesTable;
  /** The vectors table is undefined when there is no embedder. */
  readonly vectors: VectorsTable | undefined;
  readonly sources: Map<string, Header>;
  /** The sources that must be read again. */
  readonly stale = new Set<string>();
  /** Sources whose rows have changed since the indexer last finished. */
  readonly changed = new Set<string>();
  readonly #db: Connection;
  readonly #path: string;
  /** The sources whose terms an earlier tokeniser made. */
  readonly #outdated: Set<string>;
  #built: boolean;
  #listed = false;
  #stamps = new Map<string, string>();
  #nextScan = 0;
  #noticed = new Set<string>();

  private constructor(
    db: Connection,
    path: string,
    lines: LinesTable,
    vectors: VectorsTable | undefined,
    headers: Header[],
  ) {
    this.#db = db;
    this.#path = path;
    this.lines = lines;
    this.vectors = vectors;
    this.sources = new Map(headers.map((header) => [header.source, header]));
    this.#built = this.sources.delete(BUILT.name);
    this.#outdated = new Set([...this.sources.values()].flatMap((one) => (one.outdated ? one.source : [])));
  }

  /** Tables of another format or embedder are dropped. */
  static async open(path: string, embedder: string | undefined): Promise<MemoryIndex> {
    const lance = await loadLance();
    await mkdir(path, { recursive: true });
    const db = await lance.lancedb.connect(path, {
      session: new lance.lancedb.Session(CACHE_BYTES, CACHE_BYTES),
    });
    const names = await db.tableNames();
    const vectorsName = embedder && vectorsTableName(embedder);
    for (const name of names) if (name !== LINES_TABLE && name !== vectorsName) await db.dropTable(name);
    const lines = await LinesTable.open(lance, db, names.includes(LINES_TABLE));
    const vectors = vectorsName
      ? await VectorsTable.open(lance, db, vectorsName, names.includes(vectorsName))
      : undefined;
    return new MemoryIndex(db, path, lines, vectors, await lines.headers());
  }

  get isBuilt(): boolean {
    return this.#built;
  }

  /** How many sources still have an earlier tokeniser's terms. */
  get outdated(): number {
    return this.#outdated.size;
  }

  get lineCount(): number {
    let count = 0;
    for (const { units } of this.sources.values()) count += units;
    return count;
  }

  /** Marks sources as stale: those in the change log, those changed in an editor, and for a new table, all of them. */
  async notice(workspace: Workspace, changes: Stored<{ source: string; landed: boolean }>[]): Promise<void> {
    if (this.outdated > 0 && this.lineCount <= RENEWED_AT_ONCE) this.renewBatch();
    for (const { key, version, value } of changes) {
      if (!this.#noticed.has(key + version)) this.stale.add(value.source);
    }
    this.#noticed = new Set(
      changes.filter(({ value }) => value.landed).map(({ key, version }) => key + version),
    );
    if (!this.#built && !this.#listed) await this.distrustAll(workspace);
    else if (isEditable(workspace.user) && performance.now() >= this.#nextScan) await this.#scan(workspace);
  }

  /** Marks one batch of the outdated sources to be indexed again. Their vectors stay, as their text is the same. */
  renewBatch(): void {
    for (const name of [...this.#outdated].slice(0, BATCH_SOURCES)) {
      const header = this.sources.get(name);
      // No source has an empty etag, so this one will be taken for changed.
      if (header) header.etag = '';
      this.stale.add(name);
    }
  }

  /** Forgets every line, on disk too. The vectors stay. */
  async empty(): Promise<void> {
    this.lines.close();
    this.lines = await LinesTable.overwrite(await loadLance(), this.#db);
    for (const known of [this.sources, this.stale, this.changed, this.#outdated]) known.clear();
    [this.#built, this.#listed] = [false, false];
  }

  async distrustAll(workspace: Workspace): Promise<void> {
    this.#stamps.clear();
    await this.#scan(workspace);
    for (const name of [...this.sources.keys(), ...(await listExchanges(workspace))]) this.stale.add(name);
    this.#listed = true;
  }

  /** Reads one batch of stale sources into the lines table, starting with those that were noticed last. */
  async catchUp(workspace: Workspace, wanted: (source: string) => boolean = () => true): Promise<void> {
    const read = await this.#readBatch(workspace, [...this.stale].filter(wanted).slice(-BATCH_SOURCES));
    const different = [...read].filter(([name, source]) => this.sources.get(name)?.etag !== source?.etag);
    const rows = (
      await pMap(different, ([, source]) => (source ? rowsFor(workspace, source) : []), { concurrency: 1 })
    ).flat();
    const finishing = !this.#built && read.size === this.stale.size;
    const replaced = different.map(([name]) => name).filter((name) => this.sources.has(name));
    await this.lines.replace(replaced, finishing ? [...rows, ...rowsOf(BUILT)] : rows);

    for (const name of read.keys()) this.stale.delete(name);
    for (const name of replaced) for (const known of [this.sources, this.#outdated]) known.delete(name);
    for (const [name] of different) this.changed.add(name);
    for (const row of rows) if (row.kind === 'header') this.sources.set(row.source, headerOf(row));
    this.#built ||= finishing;
    if (rows.length > 0 && (await this.lines.isLagging())) await this.lines.compact();
  }

  /** Counts the data and deletion files. Each change adds to them, and compacting merges them. */
  async dataFileCount(): Promise<number> {
    const names = await readdir(this.#path, { recursive: true });
    return names.filter((name) => /[/\\](data|_deletions)[/\\]/.test(name)).length;
  }

  close(): void {
    this.lines.close();
    this.vectors?.close();
    this.#db.close();
  }

  async #readBatch(workspace: Workspace, names: string[]): Promise<Map<string, Source | undefined>> {
    const timezone = names.some(conversationOf) ? (await readProfile(workspace.user)).timezone : 'UTC';
    const others = new OtherFiles(workspace);
    const readOne = (name: string) =>
      conversationOf(name) || isIndexed(name)
        ? readSource(workspace, name, timezone)
        : others.read(name, this.sources.get(name)?.etag);

    const read = new Map<string, Source | undefined>();
    for (let chars = 0; names.length > 0 && chars < BATCH_CHARS; ) {
      const some = names.splice(-READ_CONCURRENCY).reverse();
      const sources = await pMap(some, readOne);
      for (const [at, source] of sources.entries()) {
        if (chars >= BATCH_CHARS || source === LATER) continue;
        read.set(some[at] ?? '', source);
        chars += source?.text.length ?? 0;
      }
      if (sources.includes(LATER)) break;
    }
    return read;
  }

  async #scan(workspace: Workspace): Promise<void> {
    const started = performance.now();
    const stamps = await listFiles(workspace);
    for (const [path, stamp] of stamps) {
      const isKnown =
        this.#stamps.get(path) === stamp || (this.sources.has(path) && isIndexedByNameOnly(path));
      if (!isKnown) this.stale.add(path);
    }
    for (const name of this.sources.keys())
      if (!stamps.has(name) && !conversationOf(name)) this.stale.add(name);
    this.#stamps = stamps;
    const took = performance.now() - started;
    this.#nextScan = took < FREE_SCAN_MS ? 0 : started + took / SCAN_SHARE;
  }
}

/** A source that takes too long to index gets only a header, which reports the problem. */
function rowsFor({ user }: Workspace, source: Source): Promise<Row[]> {
  return inThread(user, makingRows, source).catch((error: unknown) => {
    if (!isFault(error, 'too_large')) throw error;
    return rowsOf({ ...source, text: '', problem: `${source.name} is not indexed. ${error.message}` });
  });
}
