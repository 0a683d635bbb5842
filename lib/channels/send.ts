import { whileFree } from '../core/accounts/agents.ts';
import { wordsFor } from '../core/accounts/profile.ts';
import { type DeliveryOutcome, noteDelivery } from '../core/outbox/outcomes.ts';
import { defineJob, type JobContext } from '../core/runs/job.ts';
import { HOUR, isWaiting, MINUTE, pause, SECOND } from '../platform/clock.ts';
import { isFileFault } from '../platform/fault.ts';
import { put, remove, type Stored, unchanged } from '../platform/record-type.ts';
import type { UserScope } from '../platform/user-scope.ts';
import { yesOrNoButtons } from './buttons.ts';
import { type Outgoing, ownMessage, type Part, type Sent } from './channel.ts';
import { openLine } from './lines.ts';
import { findLink, type Link, LinkRecord } from './links.ts';
import { type Origin, putOrigin } from './origins.ts';
import { type Relay, RelayRecord, relaysOf } from './relay.ts';

/** A message is given up after the last of these retries. The user can still read it in the app. */
const RETRY_DELAYS_MS = [SECOND, 5 * SECOND, MINUTE, 5 * MINUTE, 15 * MINUTE, 30 * MINUTE];
const MAX_FAILURES = 20;
const MAX_WAIT_MS = 6 * HOUR;
const MAX_SLEEP_MS = 5 * SECOND;

type OwnText = 'channel.unsure' | 'channel.file_refused' | 'channel.file_gone';

/** Sends an agent's messages to each channel in order, a part at a time. A part that may have arrived is never sent again. */
export const relayJob = defineJob(
  RelayRecord,
  async (context) => {
    while (!context.signal.aborted) {
      const next = await nextToSend(context);
      if (!next) return undefined;
      await sendNext(context, next);
    }
    return 'more';
  },
  { onRestart: true },
);

/** A message that must wait holds up only its own channel. */
async function nextToSend({ user, agent }: JobContext): Promise<Stored<Relay> | undefined> {
  const waiting = new Set<string>();
  for await (const relay of user.records.each(RelayRecord, relaysOf(agent))) {
    if (isWaiting(relay.value.notBefore, user.clock.now(), MAX_WAIT_MS)) waiting.add(relay.value.channel);
    if (!waiting.has(relay.value.channel)) return relay;
  }
  return undefined;
}

async function sendNext(context: JobContext, stored: Stored<Relay>): Promise<void> {
  const { user, agent } = context;
  const { key, value: relay } = stored;
  const link = await findLink(user, relay.channel);
  const connection = await openLine(context, relay.channel);
  const about = { agent, message: relay.message.id, via: relay.channel };
  if (!link || !connection)
    return void (await user.records.commit([
      remove(key),
      ...noteDelivery(user, { ...about, outcome: 'gone', why: link ? 'not_set_up' : 'unpaired' }),
    ]));
  const to = { address: link.value.address, thread: relay.thread, key };
  const noticeOf = async (text: OwnText) =>
    connection.partsOf(to, ownMessage(relay.message.id, (await wordsFor(user)).say(text)))[0];
  const part = relay.unsure
    ? await noticeOf('channel.unsure')
    : connection.partsOf(to, await withButtons(user, relay.message))[relay.done];
  // Only a delivery has a position. A reply that was sent is no news to an operator.
  const done = () => (relay.position === undefined ? [] : noteDelivery(user, { ...about, outcome: 'sent' }));
  if (!part) return void (await user.records.commit([remove(key), ...done()]));

  const send = await senderOf(context, part, noticeOf);
  const dueAt = user.clock.now() + MINUTE;
  const intent = put(RelayRecord, key, { ...relay, unsure: true }, { expect: unchanged(stored), dueAt });
  if (!(await user.records.commit([await whileFree(user, agent), intent])).ok) return;
  const sent = await send();

  const next = afterAttempt(relay, sent);
  const waitsInProcess = next !== undefined && next.waitMs <= MAX_SLEEP_MS;
  const notBefore = waitsInProcess ? 0 : user.clock.now() + (next?.waitMs ?? 0);
  await user.records.commit([
    await whileFree(user, agent),
    next ? put(RelayRecord, key, { ...next.relay, notBefore }, { dueAt: notBefore || dueAt }) : remove(key),
    ...troubleIn(relay, sent, next !== undefined).flatMap((trouble) =>
      noteDelivery(user, { ...about, ...trouble }),
    ),
    ...(sent.kind === 'sent' ? [putOrigin(user, link.value, sent.id, originOf(relay))] : []),
  ]);
  await noteHealth(context, link, sent);
  if (waitsInProcess) await pause(next.waitMs, context.signal);
}

/** What an operator is told of an attempt that did not simply work. */
function troubleIn({ unsure }: Relay, sent: Sent, goesOn: boolean): Pick<DeliveryOutcome, 'outcome'>[] {
  if (sent.kind === 'sent') return unsure ? [{ outcome: 'unsure' }] : [];
  if (sent.kind === 'refused') return [{ outcome: 'refused' }];
  return [{ outcome: goesOn ? 'retrying' : 'given_up' }];
}

function originOf({ agent, session, position, runId, message: { trust, buttons } }: Relay): Origin {
  return { agent, session, position, runId, trust, buttons };
}

/** An earlier release queued a request with its approval's id, and no buttons. */
async function withButtons(user: UserScope, message: Outgoing): Promise<Outgoing> {
  if (message.approval === undefined || message.buttons) return message;
  return { ...message, buttons: [yesOrNoButtons(message.approval, await wordsFor(user))] };
}

/** Reads a part's file before the attempt is recorded, so that a storage fault does not count as an unsure send. */
async function senderOf(
  { workspace }: JobContext,
  part: Part,
  noticeOf: (text: OwnText) => Promise<Part | undefined>,
): Promise<() => Promise<Sent>> {
  if ('send' in part) return part.send;
  const file = await workspace
    .read(part.file.path)
    .catch((error: unknown) => (isFileFault(error) ? undefined : Promise.reject(error)));
  const notice = await noticeOf(file ? 'channel.file_refused' : 'channel.file_gone');

  return async () => {
    const sent: Sent = file
      ? await part.sendFile(file.body)
      : { kind: 'refused', problem: 'The file is gone.' };
    // A file that cannot go must not take the rest of the message with it.
    return sent.kind === 'refused' && notice && 'send' in notice ? notice.send() : sent;
  };
}

/** The relay's state after an attempt, and the wait before the next one. Undefined if the message is given up. */
function afterAttempt(relay: Relay, sent: Sent): { relay: Relay; waitMs: number } | undefined {
  if (sent.kind === 'sent')
    return { relay: { ...relay, done: relay.done + 1, unsure: false, failures: 0 }, waitMs: 0 };
  if (sent.kind === 'refused' || relay.failures >= MAX_FAILURES) return undefined;
  const waitMs = (sent.kind === 'later' && sent.afterMs) || RETRY_DELAYS_MS[relay.failures];
  const unsure = relay.unsure || sent.kind === 'unknown';
  return waitMs === undefined
    ? undefined
    : { relay: { ...relay, unsure, failures: relay.failures + 1 }, waitMs: Math.min(waitMs, MAX_WAIT_MS) };
}

async function noteHealth({ user }: JobContext, link: Stored<Link>, sent: Sent): Promise<void> {
  const problem = sent.kind === 'sent' ? null : sent.kind === 'unknown' ? 'It did not answer.' : sent.problem;
  if (problem) user.log('warn', 'channel.failed', { channel: link.value.channel, outcome: sent.kind });
  if (problem !== link.value.problem)
    await user.records.commit([
      put(LinkRecord, link.key, { ...link.value, problem }, { expect: unchanged(link) }),
    ]);
}
