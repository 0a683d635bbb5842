import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Clock } from '../clock.ts';
import { randomId } from '../ids.ts';
import type { Log } from '../log.ts';
import type { Platform } from '../platform.ts';
import { type OidcSettings, oidcIdentity } from '../tokens.ts';
import { Sqlite } from './database.ts';
import { DiskBlobs } from './disk-blobs.ts';
import { lockFolder } from './folder-lock.ts';
import { localIdentity } from './local-identity.ts';
import { ProcessQueue } from './process-queue.ts';
import { SqliteTable } from './sqlite-table.ts';
import { VersionLog } from './version-log.ts';

export interface LocalOptions {
  home: string;
  clock: Clock;
  log: Log;
  anthropicApiKey?: string;
  /** Accept this issuer's tokens instead of local ones. */
  oidc?: OidcSettings;
}

export interface LocalPlatform extends Platform {
  table: SqliteTable;
  queue: ProcessQueue;
  close(): Promise<void>;
}

export function openLocalPlatform({ home, clock, log, anthropicApiKey, oidc }: LocalOptions): LocalPlatform {
  mkdirSync(home, { recursive: true, mode: 0o700 });
  const unlock = lockFolder(home);
  const db = new Sqlite(join(home, 'wakeful.db'));
  const store = { home, clock, versions: new VersionLog(db) };
  DiskBlobs.settleAll(store);
  const queue = new ProcessQueue(log);
  return {
    table: new SqliteTable(db),
    blobs: (root) => new DiskBlobs(store, root),
    queue,
    identity: oidc ? oidcIdentity(oidc) : localIdentity(home),
    secrets: { get: async () => anthropicApiKey },
    clock,
    log,
    newId: randomId,
    exclusive: true,
    async close() {
      await queue.close();
      db.close();
      unlock();
    },
  };
}
