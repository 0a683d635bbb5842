import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import type { SimulatedClock } from '../../lib/platform/clock.ts';
import type { Embedder } from '../../lib/platform/embedder.ts';
import { DATABASE_NAME, Sqlite } from '../../lib/platform/local/database.ts';
import { openLocalPlatform } from '../../lib/platform/local/local-platform.ts';
import type { Log } from '../../lib/platform/log.ts';
import type { Stage } from './life.ts';
import { kindOfFile, kindOfVersion, Sizes } from './sizes.ts';

export interface Setting {
  home: string;
  clock: SimulatedClock;
  embedder: Embedder | undefined;
  log: Log;
}

export type Measured = Stage & { measure(): Promise<Sizes>; close(): Promise<unknown> };

export function onDisk({ home, clock, embedder, log }: Setting): Measured {
  const environment = { WAKEFUL_EMBEDDINGS: 'off', WAKEFUL_SANDBOX: 'off' };
  const local = openLocalPlatform({ home, clock, environment, log });
  return {
    home,
    platform: { ...local, clock, embedder },
    tick: () => local.table.removeExpired(clock.now()),
    measure: async () => sizesIn(home),
    close: local.close,
  };
}

/** Every byte of the folder, with the server still running. */
function sizesIn(home: string): Sizes {
  const sizes = new Sizes();
  const db = new Sqlite(join(home, DATABASE_NAME));
  const Piece = z.object({ text: z.string(), bytes: z.number() });
  for (const { text, bytes } of db.all(
    Piece,
    'SELECT data AS text, length(CAST(part || key || version || data AS BLOB)) AS bytes FROM rows',
  ))
    sizes.addRow(text, bytes);
  for (const { text, bytes } of db.all(
    Piece,
    "SELECT root || key AS text, size + length(root || key || coalesce(note, '')) AS bytes FROM versions",
  ))
    sizes.add(kindOfVersion(text), bytes);
  db.close();

  sizes.add('SQLite: indexes and free room', statSync(join(home, DATABASE_NAME)).size - sizes.total());
  for (const entry of readdirSync(home, { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name);
    if (!entry.isFile() || entry.name === DATABASE_NAME) continue;
    sizes.add(entry.name.startsWith(DATABASE_NAME) ? 'SQLite: log' : kindOfFile(path), statSync(path).size);
  }
  return sizes;
}
