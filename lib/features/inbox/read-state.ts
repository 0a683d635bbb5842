import { z } from 'zod';
import { InboxRecord, inboxOf } from '../../core/outbox/outbox.ts';
import { BOOKKEEPING } from '../../platform/record-policies.ts';
import { put, recordType, unchanged } from '../../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../../platform/records.ts';
import type { UserScope } from '../../platform/user-scope.ts';

/** A transaction holds at most 4 MB, and an item up to 38 KB. */
export const MAX_READ_AT_ONCE = 50;

const KEY = 'inbox-read';

/** This is written whenever an item is read, so that other devices hear of it. */
export const LastReadRecord = recordType('inbox-read', z.object({ at: z.number() }), {
  ...BOOKKEEPING,
  changes: { topic: 'inbox', ofUser: [{ prefix: KEY }] },
});

/** An item keeps the time at which it was first read. One that is gone is passed over. */
export async function markRead(user: UserScope, items: { agent: string; id: string }[]): Promise<void> {
  const keys = [...new Set(items.map(({ agent, id }) => inboxOf(agent) + id))];
  await untilUncontended(async () => {
    const at = user.clock.now();
    const stored = await Promise.all(keys.map((key) => user.records.get(InboxRecord, key)));
    const writes = stored.flatMap((item) =>
      item && item.value.readAt === undefined
        ? put(InboxRecord, item.key, { ...item.value, readAt: at }, { expect: unchanged(item) })
        : [],
    );
    if (writes.length === 0) return undefined;
    return (await user.records.commit([...writes, put(LastReadRecord, KEY, { at })])).ok || CONTENDED;
  });
}
