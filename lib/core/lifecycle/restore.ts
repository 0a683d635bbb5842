import type { Platform } from '../../platform/platform.ts';
import {
  check,
  Envelope,
  type RecordType,
  remove,
  unchanged,
  type Write,
} from '../../platform/record-type.ts';
import type { Row, Table, TableWrite } from '../../platform/table.ts';
import { partitionOf, type UserScope, userScope } from '../../platform/user-scope.ts';
import { AGENTS, AgentRecord } from '../accounts/agents.ts';
import { lastErasure } from '../accounts/erasure-log.ts';
import { HeadRecord } from '../runs/head.ts';
import { keys } from '../runs/keys.ts';
import { Workspace } from '../workspace/workspace.ts';
import { endEpoch } from './forget/scrub-sessions.ts';
import { type LifecycleHooks, recordsIn } from './hooks.ts';

const PAGE = 50;

export interface Backup {
  table: Table;
  takenAt: number;
}

/**
 * Replaces a user's rows with those of a backup. If the user has erased anything since, it changes nothing and returns
 * the time of that erasure: we keep nothing of what was erased, so it could not be erased again.
 */
export async function restoreUser(
  platform: Platform,
  features: LifecycleHooks[],
  { table: backup, takenAt }: Backup,
  id: string,
): Promise<{ erasedAt: number } | undefined> {
  const user = userScope(platform, id);
  const erasedAt = await lastErasure(user);
  if (erasedAt !== undefined && erasedAt >= takenAt) return { erasedAt };

  const partition = partitionOf(id);
  const types = new Map(recordsIn(features).map((type) => [type.name, type]));
  const typeOf = (row: Row) => types.get(Envelope.parse(JSON.parse(row.data)).type);
  const isLeft = (row: Row) => typeOf(row)?.restore === 'leave';

  const wanted = new Set<string>();
  for await (const rows of pagesOf(backup, partition)) {
    const restored = rows.filter((row) => !isLeft(row));
    for (const { key } of restored) wanted.add(key);
    const changes = await Promise.all(restored.map((row) => inPlaceOf(user, row, typeOf(row))));
    const plain = restored.filter((_, index) => !changes[index]);
    await commit(
      platform,
      partition,
      plain.map((row) => ({ kind: 'put', row: { ...row, version: platform.newId() } })),
    );
    for (const change of changes) if (change) await user.records.commit([change]);
  }

  for await (const rows of pagesOf(platform.table, partition))
    await commit(
      platform,
      partition,
      rows.flatMap((row) => (wanted.has(row.key) || isLeft(row) ? [] : { kind: 'delete', key: row.key })),
    );

  for (const { value: agent } of await user.records.list(AgentRecord, { prefix: AGENTS })) {
    await endErasedEpochs(user, agent.id);
    for (const feature of features) await feature.afterRestore?.(new Workspace(user, agent.id));
  }
  return undefined;
}

/** An epoch that has ended since the backup may have lost its blobs. The next one is then built from the history. */
async function endErasedEpochs(user: UserScope, agent: string): Promise<void> {
  for await (const {
    key,
    value: { epoch },
  } of user.records.each(HeadRecord, keys.heads(agent))) {
    const ref = { agent, session: key.slice(keys.heads(agent).length) };
    if (epoch && !(await user.records.hasBlobs(keys.journal(ref, epoch.id)))) await endEpoch(user, ref);
  }
}

/**
 * Returns the write that takes the place of a backup's row, or undefined if the row is put back as it was. Work that is
 * done must not be live even for a moment, because the sweep keeps running.
 */
async function inPlaceOf(
  user: UserScope,
  row: Row,
  type: RecordType | undefined,
): Promise<Write | undefined> {
  if (typeof type?.restore === 'object')
    return type.restore.rewrite(user, await user.records.decode(type, row));
  if (type?.restore === 'drop') return remove(row.key);
  if (type?.restore !== 'unless-gone') return undefined;
  // A row that is still there is left alone, because a job may be removing it at this moment.
  const live = await user.records.get(type, row.key);
  return live ? check(row.key, unchanged(live)) : remove(row.key);
}

async function commit({ table }: Platform, partition: string, writes: TableWrite[]): Promise<void> {
  if (writes.length > 0) await table.transact(partition, writes);
}

async function* pagesOf(table: Table, partition: string): AsyncIterable<Row[]> {
  let after: string | undefined;
  do {
    const rows = await table.range(partition, { prefix: '', after, limit: PAGE });
    yield rows;
    after = rows[PAGE - 1]?.key;
  } while (after);
}
