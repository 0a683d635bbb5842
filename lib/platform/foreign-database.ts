import { copyFileSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import Database from 'libsql';

/** Queries a copy of another program's SQLite file, with its write-ahead log, so that the original is never opened. */
export function queryCopy<T>(
  file: string,
  log: string | undefined,
  work: (all: (sql: string) => unknown[]) => T,
): T {
  const folder = mkdtempSync(join(tmpdir(), 'wakeful-'));
  try {
    copyFileSync(file, join(folder, 'copy'));
    if (log) copyFileSync(log, join(folder, 'copy-wal'));
    const db = new Database(join(folder, 'copy'));
    try {
      return work((sql) => db.prepare(sql).all());
    } finally {
      db.close();
    }
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
