import { derivedId, randomId } from '../ids.ts';
import { errorFields, type Log } from '../log.ts';
import { type Consumer, groupOf, MAX_SHARE, shareOf } from '../platform.ts';
import type { Table } from '../table.ts';

/** A user has a share for each of six kinds of work, so all of their shares together leave a quarter of the workers. */
const SHARES_IN_THE_WHOLE = 8;

/**
 * Keeps one user from filling the background workers. A ring must take one of its share's slots, which are rows.
 * With none free it is dropped: its work is in the due index, and the sweep rings again within a minute.
 */
export function withinShare(consumer: Consumer, table: Table, workers: number, log: Log): Consumer {
  const slots = Math.max(1, Math.min(MAX_SHARE, Math.floor(workers / SHARES_IN_THE_WHOLE)));
  return async (ring, deadline) => {
    const share = shareOf(ring);
    if (share === undefined) return consumer(ring, deadline);

    const partition = `workers/${derivedId(share)}`;
    const holder = {
      version: randomId(),
      data: derivedId(groupOf(ring)),
      expiresAt: Date.now() + deadline.timeLeftMs(),
    };
    const key = await takeSlot(table, partition, slots, holder);
    if (key === undefined) return log('info', 'ring.put_off', ring);

    try {
      await consumer(ring, deadline);
    } finally {
      await table
        .transact(partition, [{ kind: 'delete', key, expect: { version: holder.version } }])
        .catch((error: unknown) => log('warn', 'slot.left', errorFields(error)));
    }
  };
}

/**
 * A slot is free once its worker's time is up. A group has one worker at a time, so a slot in its own name is
 * a dead worker's.
 */
async function takeSlot(
  table: Table,
  partition: string,
  slots: number,
  holder: { version: string; data: string; expiresAt: number },
): Promise<string | undefined> {
  for (;;) {
    const rows = new Map((await table.range(partition, { prefix: 'slot/' })).map((row) => [row.key, row]));
    const keys = Array.from({ length: slots }, (_, index) => `slot/${index}`);
    const free = keys.filter((key) => (rows.get(key)?.expiresAt ?? 0) <= Date.now());
    const key =
      keys.find((one) => rows.get(one)?.data === holder.data) ??
      free[Math.floor(Math.random() * free.length)];
    if (key === undefined) return undefined;

    const previous = rows.get(key);
    const expect = previous ? { version: previous.version } : 'absent';
    if ((await table.transact(partition, [{ kind: 'put', row: { key, ...holder }, expect }])).ok) return key;
  }
}
