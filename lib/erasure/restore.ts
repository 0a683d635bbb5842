import { AGENTS, AgentRecord } from '../accounts/agents.ts';
import { SUSPENSION_KEY } from '../accounts/suspension.ts';
import { RelayRecord } from '../channels/relay.ts';
import { ParcelRecord } from '../inbox/parcels.ts';
import { PushRecord } from '../inbox/push.ts';
import { reindex } from '../memory/index/indexer.ts';
import type { Platform } from '../platform/platform.ts';
import { Envelope, put, remove, type Write } from '../platform/record-type.ts';
import type { Row, Table, TableWrite } from '../platform/table.ts';
import { partitionOf, type UserScope, userScope } from '../platform/user-scope.ts';
import { MailRecord, putMail } from '../runs/mailbox.ts';
import { ApprovalRecord } from '../trust/approvals.ts';
import { SPENDING_KEY } from '../trust/budget/account.ts';
import { Workspace } from '../workspace/workspace.ts';
import { lastErasure } from './erasure-log.ts';

const PAGE = 50;

/** These are the operator's, and are never put back. */
const KEPT = [SPENDING_KEY, SUSPENSION_KEY];

/**
 * Makes a user's rows those of a backup that was taken at `takenAt`. It refuses, and returns when, if they have erased
 * anything since: we keep nothing of what that was, so it could not be erased again.
 */
export async function restoreUser(
  platform: Platform,
  backup: Table,
  id: string,
  takenAt: number,
): Promise<{ erasedAt: number } | undefined> {
  const user = userScope(platform, id);
  const erasedAt = await lastErasure(user);
  if (erasedAt !== undefined && erasedAt >= takenAt) return { erasedAt };
  const partition = partitionOf(id);
  const wanted = new Set(KEPT);
  for await (const rows of pagesOf(backup, partition)) {
    const restored = rows.filter(({ key }) => !KEPT.includes(key));
    for (const { key } of restored) wanted.add(key);
    const changes = await Promise.all(restored.map((row) => disarmed(user, row)));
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
      rows.flatMap(({ key }) => (wanted.has(key) ? [] : { kind: 'delete', key })),
    );

  for (const { value: agent } of await user.records.list(AgentRecord, { prefix: AGENTS }))
    await reindex(new Workspace(user, agent.id));
  return undefined;
}

/** What was about to happen then has happened since. It must not be live again even for a moment, because the sweep goes on. */
async function disarmed(user: UserScope, row: Row): Promise<Write | undefined> {
  const { type } = Envelope.parse(JSON.parse(row.data));
  if ([RelayRecord, PushRecord, ParcelRecord].some(({ name }) => name === type)) return remove(row.key);
  if (type === ApprovalRecord.name && row.dueAt !== undefined) {
    const { value } = await user.records.decode(ApprovalRecord, row);
    return put(ApprovalRecord, row.key, { ...value, status: 'expired' }, { dueAt: user.clock.now() });
  }
  const mail = type === MailRecord.name ? (await user.records.decode(MailRecord, row)).value : undefined;
  return mail?.kind === 'message' ? putMail(user, { ...mail, cancelRequested: true }) : undefined;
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
