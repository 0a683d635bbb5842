import { z } from 'zod';
import { timeOrderedId } from '../../platform/ids.ts';
import { BOOKKEEPING } from '../../platform/record-policies.ts';
import { put, recordType, remove, type Stored, unchanged, type Write } from '../../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../../platform/records.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { whileFree } from '../accounts/agents.ts';
import { localTime } from '../accounts/local-time.ts';
import { readProfile } from '../accounts/profile.ts';
import { filesOf, wordsOf } from '../messages/message.ts';
import { ATTACHMENT_LIMITS } from '../runs/attachments.ts';
import { extensionPoint } from '../runs/extension-point.ts';
import { HistoryMessage, HistoryRecord } from '../runs/history.ts';
import { defineJob, type JobContext } from '../runs/job.ts';
import { keys } from '../runs/keys.ts';
import { nextSlot } from '../runs/mailbox.ts';
import { askForIndexing, conversationSource, putChange } from '../workspace/change-log.ts';
import {
  type HeldMessage,
  HeldRecord,
  heldOf,
  InboxItem,
  InboxRecord,
  inboxOf,
  MAX_TEXT_CHARS,
  type OutboxMessage,
  OutboxRecord,
  outboxOf,
  ReleaseRecord,
  releaseKey,
} from './outbox.ts';
import { noteDelivery } from './outcomes.ts';
import { holdOn, isCapped } from './policy.ts';

/**
 * What a feature adds to a delivery, such as a push or a message in a chat service. Its writes are committed with it.
 * `askedIn` is the chat run whose request the item came of, if that is not its own run.
 */
export const DELIVERIES =
  extensionPoint<(user: UserScope, item: InboxItem, askedIn?: string) => Promise<Write[]>>();

const BATCH = 20;
const MAX_IN_A_DIGEST = 75;

/** How many capped messages the user's agents have sent on a local day. */
export const DeliveredRecord = recordType(
  'delivered',
  z.object({ date: z.string(), count: z.number() }),
  BOOKKEEPING,
);

const TALLY_KEY = 'delivered';

/** Delivers the oldest messages first, whichever message the job was rung for. */
export const deliveryJob = defineJob(
  OutboxRecord,
  async (context) => {
    const { user, agent } = context;
    const messages = await user.records.list(OutboxRecord, { prefix: outboxOf(agent), limit: BATCH });
    for (const { key } of messages) {
      await untilUncontended(async () => {
        const message = await user.records.get(OutboxRecord, key);
        return (
          !message ||
          (
            await user.records.commit([
              remove(key, unchanged(message)),
              ...(await dispatch(context, message)),
            ])
          ).ok ||
          CONTENDED
        );
      });
    }
    return messages.length === BATCH ? 'more' : undefined;
  },
  { onRestart: true },
);

async function dispatch(
  context: JobContext,
  { key, value: message }: Stored<OutboxMessage>,
): Promise<Write[]> {
  const { user, agent } = context;
  if (wordsOf(message) === '' && filesOf(message).length === 0) return [];
  const outcome = await attemptDelivery(context, message);
  if ('writes' in outcome) return outcome.writes;

  const id = key.slice(outboxOf(agent).length);
  const release = await user.records.get(ReleaseRecord, releaseKey(agent));
  return [
    await whileFree(user, agent),
    ...noteDelivery(user, { ...aboutOf(message), outcome: 'held', why: outcome.why }),
    put(HeldRecord, heldOf(agent) + id, { ...message, id, why: outcome.why, createdAt: user.clock.now() }),
    put(
      ReleaseRecord,
      releaseKey(agent),
      { agent },
      { dueAt: Math.min(outcome.until, release?.dueAt ?? outcome.until) },
    ),
  ];
}

const aboutOf = ({ agent, kind, scheduleId }: OutboxMessage) => ({
  agent,
  kind,
  schedule: scheduleId,
  via: 'inbox',
});

/** Delivers held messages, as far as the settings now allow. */
export const releaseJob = defineJob(
  ReleaseRecord,
  async (context, job) => {
    const { user, agent } = context;
    const held: Stored<HeldMessage>[] = [];
    for await (const message of user.records.each(HeldRecord, heldOf(agent))) held.push(message);

    let dueAt = Number.POSITIVE_INFINITY;
    for (const bundle of bundled(held)) {
      const [{ value: first }] = bundle;
      const outcome = await attemptDelivery(context, {
        ...first,
        ...(bundle.length > 1 && { code: undefined, params: undefined }),
        parts: bundle.flatMap(({ value }) => value.parts),
      });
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

type Bundle = [Stored<HeldMessage>, ...Stored<HeldMessage>[]];

/** Messages that were over the cap are sent as one. Otherwise yesterday's backlog would use up today's allowance. */
function bundled(held: Stored<HeldMessage>[]): Bundle[] {
  const bundles: Bundle[] = [];
  for (const one of held) {
    const { why, session, trust } = one.value;
    const digest = bundles.findLast(
      ([{ value }]) =>
        why === 'daily_cap' && value.why === why && value.session === session && value.trust === trust,
    );
    const chars =
      digest?.reduce((sum, { value }) => sum + wordsOf(value).length + 2, wordsOf(one.value).length) ?? 0;
    const files = [...(digest ?? []), one].flatMap(({ value }) => filesOf(value));
    const fits = chars <= MAX_TEXT_CHARS && files.length <= ATTACHMENT_LIMITS.files;
    if (digest && digest.length < MAX_IN_A_DIGEST && fits) digest.push(one);
    else bundles.push([one]);
  }
  return bundles;
}

/**
 * Returns why a message must be held, or the writes that put it in the inbox and in its conversation and push it, all
 * at once.
 */
async function attemptDelivery(
  { user, features }: JobContext,
  message: OutboxMessage,
): Promise<{ writes: Write[] } | NonNullable<ReturnType<typeof holdOn>>> {
  const { agent, session, runId, askedIn } = message;
  const createdAt = user.clock.now();
  const [profile, tally] = await Promise.all([
    readProfile(user),
    user.records.get(DeliveredRecord, TALLY_KEY),
  ]);
  const { date } = localTime(createdAt, profile.timezone);
  const count = tally?.value.date === date ? tally.value.count : 0;
  const hold = holdOn(message, profile, count, createdAt);
  if (hold) return hold;

  const id = timeOrderedId(createdAt);
  const [free, slot] = await Promise.all([whileFree(user, agent), nextSlot(user, message)]);
  const { position } = slot.address;
  const item = InboxItem.parse({ ...message, id, position, createdAt });
  const historyMessage = HistoryMessage.parse({ ...item, runId: runId ?? id, askedIn, unasked: true });
  const onward = await Promise.all(DELIVERIES.in(features).map((deliver) => deliver(user, item, askedIn)));
  const writes = [
    free,
    put(InboxRecord, inboxOf(agent) + id, item),
    ...noteDelivery(user, { ...aboutOf(message), message: id, outcome: 'stored' }),
    ...slot.take(),
    put(HistoryRecord, keys.message(message, position, 'assistant'), historyMessage),
    putChange(user, agent, conversationSource(session, position), id, true),
    askForIndexing(user, agent),
    ...(isCapped(message)
      ? [put(DeliveredRecord, TALLY_KEY, { date, count: count + 1 }, { expect: unchanged(tally) })]
      : []),
    ...onward.flat(),
  ];
  return { writes };
}
