import { z } from 'zod';
import { whileFree } from '../accounts/agents.ts';
import { localTime } from '../accounts/local-time.ts';
import { readProfile } from '../accounts/profile.ts';
import { relaysFor } from '../channels/relay.ts';
import { conversationSource } from '../memory/index/rows.ts';
import { timeOrderedId } from '../platform/ids.ts';
import { put, recordType, remove, type Stored, unchanged, type Write } from '../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../platform/records.ts';
import type { UserScope } from '../platform/user-scope.ts';
import { defineJob } from '../runs/job.ts';
import { keys } from '../runs/keys.ts';
import { nextSlot } from '../runs/mailbox.ts';
import { SaidRecord } from '../runs/sessions.ts';
import { askForIndexing, putChange } from '../workspace/change-log.ts';
import {
  type HeldParcel,
  HeldRecord,
  heldOf,
  InboxItem,
  InboxRecord,
  inboxOf,
  MAX_TEXT_CHARS,
  type Parcel,
  ParcelRecord,
  parcelsOf,
  ReleaseRecord,
  releaseKey,
} from './parcels.ts';
import { holdOn, isCapped } from './policy.ts';
import { pushOf } from './push.ts';

const BATCH = 20;
const MAX_IN_A_DIGEST = 80;

/** How many capped messages the user's agents have sent on a local day. */
const TallyRecord = recordType('delivered', z.object({ date: z.string(), count: z.number() }));
const TALLY_KEY = 'delivered';

/** Whichever parcel it was rung for, it takes the oldest first. */
export const deliveryJob = defineJob(
  ParcelRecord,
  async ({ user, agent }) => {
    const parcels = await user.records.list(ParcelRecord, { prefix: parcelsOf(agent), limit: BATCH });
    for (const { key } of parcels) {
      await untilUncontended(async () => {
        const parcel = await user.records.get(ParcelRecord, key);
        return (
          !parcel ||
          (await user.records.commit([remove(key, unchanged(parcel)), ...(await dispatch(user, parcel))]))
            .ok ||
          CONTENDED
        );
      });
    }
    return parcels.length === BATCH ? 'more' : undefined;
  },
  { onRestart: true },
);

async function dispatch(user: UserScope, { key, value: parcel }: Stored<Parcel>): Promise<Write[]> {
  const { agent, text } = parcel;
  if (text === '') return [];
  const outcome = await attempt(user, parcel);
  if ('writes' in outcome) return outcome.writes;
  const id = key.slice(parcelsOf(agent).length);
  const release = await user.records.get(ReleaseRecord, releaseKey(agent));
  return [
    await whileFree(user, agent),
    put(HeldRecord, heldOf(agent) + id, { ...parcel, id, why: outcome.why, createdAt: user.clock.now() }),
    put(
      ReleaseRecord,
      releaseKey(agent),
      { agent },
      { dueAt: Math.min(outcome.until, release?.dueAt ?? outcome.until) },
    ),
  ];
}

/** Sends on what was held, as far as the settings now allow. */
export const releaseJob = defineJob(
  ReleaseRecord,
  async ({ user, agent }, job) => {
    const held: Stored<HeldParcel>[] = [];
    for await (const parcel of user.records.each(HeldRecord, heldOf(agent))) held.push(parcel);
    let dueAt = Number.POSITIVE_INFINITY;
    for (const bundle of bundled(held)) {
      const [{ value: first }] = bundle;
      const text = bundle.map(({ value }) => value.text).join('\n\n');
      const outcome = await attempt(user, { ...first, text });
      if ('until' in outcome) {
        dueAt = Math.min(dueAt, outcome.until);
        const marked = bundle.filter(
          ({ value }) => value.why === 'quiet_hours' && outcome.why === 'daily_cap',
        );
        for (const one of marked)
          await user.records.commit([
            put(HeldRecord, one.key, { ...one.value, why: outcome.why }, { expect: unchanged(one) }),
          ]);
      } else if (
        !(
          await user.records.commit([
            ...bundle.map((one) => remove(one.key, unchanged(one))),
            ...outcome.writes,
          ])
        ).ok
      )
        return 'more';
    }
    const expect = unchanged(job);
    await user.records.commit([
      Number.isFinite(dueAt)
        ? put(ReleaseRecord, job.key, job.value, { expect, dueAt })
        : remove(job.key, expect),
    ]);
    return undefined;
  },
  { onRestart: true },
);

type Bundle = [Stored<HeldParcel>, ...Stored<HeldParcel>[]];

/** What was over the cap goes as one message. Otherwise yesterday's backlog would use up today's. */
function bundled(held: Stored<HeldParcel>[]): Bundle[] {
  const bundles: Bundle[] = [];
  for (const one of held) {
    const { why, session, trust, text } = one.value;
    const digest = bundles.findLast(
      ([{ value }]) =>
        why === 'daily_cap' && value.why === why && value.session === session && value.trust === trust,
    );
    const chars = digest?.reduce((sum, { value }) => sum + value.text.length + 2, text.length) ?? 0;
    if (digest && digest.length < MAX_IN_A_DIGEST && chars <= MAX_TEXT_CHARS) digest.push(one);
    else bundles.push([one]);
  }
  return bundles;
}

/** The writes put it in the inbox and in its conversation, and push it, all at once. */
async function attempt(
  user: UserScope,
  parcel: Parcel,
): Promise<{ writes: Write[] } | NonNullable<ReturnType<typeof holdOn>>> {
  const { agent, session, text, trust, runId } = parcel;
  const createdAt = user.clock.now();
  const [profile, tally] = await Promise.all([readProfile(user), user.records.get(TallyRecord, TALLY_KEY)]);
  const { date } = localTime(createdAt, profile.timezone);
  const count = tally?.value.date === date ? tally.value.count : 0;
  const hold = holdOn(parcel, profile, count, createdAt);
  if (hold) return hold;

  const id = timeOrderedId(createdAt);
  const [free, slot, push] = await Promise.all([
    whileFree(user, agent),
    nextSlot(user, parcel),
    pushOf(user, { ...parcel, id }),
  ]);
  const { position } = slot.address;
  const item = InboxItem.parse({ ...parcel, id, position, createdAt });
  const said = {
    role: 'assistant' as const,
    text,
    runId: runId ?? id,
    position,
    unasked: true,
    trust,
    createdAt,
  };
  const writes = [
    free,
    put(InboxRecord, inboxOf(agent) + id, item),
    ...slot.take(),
    put(SaidRecord, keys.said(parcel, position, 'assistant'), said),
    putChange(user, agent, conversationSource(session, position), id, true),
    askForIndexing(user, agent),
    ...(isCapped(parcel)
      ? [put(TallyRecord, TALLY_KEY, { date, count: count + 1 }, { expect: unchanged(tally) })]
      : []),
    ...push,
    ...(await relaysFor(user, item)),
  ];
  return { writes };
}
