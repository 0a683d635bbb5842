import { whileFree } from '../accounts/agents.ts';
import { conversationSource } from '../memory/index/rows.ts';
import { timeOrderedId } from '../platform/ids.ts';
import { put, remove, type Stored, unchanged } from '../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../platform/records.ts';
import type { UserScope } from '../platform/user-scope.ts';
import { defineJob } from '../runs/job.ts';
import { keys } from '../runs/keys.ts';
import { nextSlot } from '../runs/mailbox.ts';
import { SaidRecord } from '../runs/sessions.ts';
import { askForIndexing, putChange } from '../workspace/change-log.ts';
import { InboxRecord, inboxOf, type Parcel, ParcelRecord, parcelsOf } from './parcels.ts';

const BATCH = 20;

/** Whichever parcel it was rung for, it takes the oldest first. */
export const deliveryJob = defineJob(
  ParcelRecord,
  async ({ user, agent }) => {
    const parcels = await user.records.list(ParcelRecord, { prefix: parcelsOf(agent), limit: BATCH });
    for (const { key } of parcels) {
      await untilUncontended(async () => {
        const parcel = await user.records.get(ParcelRecord, key);
        return !parcel || (await deliver(user, parcel)) || CONTENDED;
      });
    }
    return parcels.length === BATCH ? 'more' : undefined;
  },
  { onRestart: true },
);

/** One transaction takes it out of the outbox, and puts it in the inbox and in its conversation. */
async function deliver(user: UserScope, parcel: Stored<Parcel>): Promise<boolean> {
  const { agent, session, text, trust, runId } = parcel.value;
  const [free, slot] = await Promise.all([whileFree(user, agent), nextSlot(user, parcel.value)]);
  const { position } = slot.address;
  const createdAt = user.clock.now();
  const id = timeOrderedId(createdAt);
  const said = {
    role: 'assistant' as const,
    text,
    runId: runId ?? id,
    position,
    unasked: true,
    trust,
    createdAt,
  };
  const result = await user.records.commit([
    free,
    remove(parcel.key, unchanged(parcel)),
    put(InboxRecord, inboxOf(agent) + id, { ...parcel.value, id, createdAt }),
    ...slot.take(),
    put(SaidRecord, keys.said(parcel.value, position, 'assistant'), said),
    putChange(user, agent, conversationSource(session, position), id, true),
    askForIndexing(user, agent),
  ]);
  return result.ok;
}
