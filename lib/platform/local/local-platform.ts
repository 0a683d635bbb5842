import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { backendOf } from '../backend.ts';
import { chooseTranscriber } from '../choose-transcriber.ts';
import type { Clock } from '../clock.ts';
import type { Environment } from '../environment.ts';
import { randomId } from '../ids.ts';
import type { Log } from '../log.ts';
import { readOperatorProfile } from '../operator-profile.ts';
import { guardedOutbound } from '../outbound.ts';
import { DATA_KEY, type Platform, type Secrets } from '../platform.ts';
import { type OidcSettings, oidcIdentity } from '../tokens.ts';
import { DATABASE_NAME, Sqlite } from './database.ts';
import { DiskBlobs } from './disk-blobs.ts';
import { diskIndexFolder } from './disk-index-folder.ts';
import { lockFolder } from './folder-lock.ts';
import { keyFile } from './key-file.ts';
import { localIdentity } from './local-identity.ts';
import { localModels } from './local-models.ts';
import { localSandbox } from './local-sandbox.ts';
import { ProcessQueue } from './process-queue.ts';
import { SqliteTable } from './sqlite-table.ts';
import { VersionLog } from './version-log.ts';

export interface LocalOptions {
  home: string;
  clock: Clock;
  log: Log;
  /** The environment, which holds the secrets and the choice of embedder and reranker. */
  environment: Environment;
  /** Shows a line, such as a download's progress, to the person at the terminal. */
  report?(line: string): void;
  /** If set, this issuer's tokens are accepted instead of local ones. */
  oidc?: OidcSettings;
}

export interface LocalPlatform extends Platform {
  table: SqliteTable;
  queue: ProcessQueue;
  close(): Promise<void>;
}

export function openLocalPlatform({
  home,
  clock,
  log,
  environment,
  report,
  oidc,
}: LocalOptions): LocalPlatform {
  const dataKey = () => keyFile(home, 'data.key', 'connectors must be set up again').toString('hex');
  const secrets: Secrets = {
    async get(secret) {
      const given = environment[secret.variable]?.trim() || undefined;
      if (secret !== DATA_KEY) return given;
      // What the folder's own key has sealed still opens after an operator has set one.
      return given && !existsSync(join(home, 'data.key')) ? given : [given ?? [], dataKey()].flat().join();
    },
  };
  const { embedder, reranker } = localModels(environment, secrets, report);
  const transcriber = chooseTranscriber(environment, secrets);
  const [profile, backend] = [readOperatorProfile(environment), backendOf(environment, secrets)];
  const outbound = guardedOutbound(environment);
  const sandbox = localSandbox(environment, home);

  mkdirSync(home, { recursive: true, mode: 0o700 });
  const unlock = lockFolder(home);
  let db: Sqlite;
  try {
    db = Sqlite.own(join(home, DATABASE_NAME));
  } catch (error) {
    unlock();
    throw error;
  }

  const store = { home, clock, versions: new VersionLog(db) };
  DiskBlobs.settleAll(store);
  const queue = new ProcessQueue(log);

  return {
    table: new SqliteTable(db),
    blobs: (root) => new DiskBlobs(store, root),
    queue,
    // The local sweep runs every second, so it needs no separate timers.
    timers: { arm: async ({ at }) => at, disarm: async () => undefined },
    mobilePush: undefined,
    sandbox,
    outbound,
    identity: oidc ? oidcIdentity(oidc) : localIdentity(home),
    secrets,
    indexFolder: (root) => diskIndexFolder(join(home, root)),
    embedder,
    reranker,
    transcriber,
    profile,
    backend,
    editable: true,
    clock,
    log,
    newId: randomId,
    exclusive: true,
    async close() {
      await queue.close();
      sandbox.close();
      await Promise.all([embedder?.close?.(), reranker?.close?.()]);
      db.close();
      unlock();
    },
  };
}
