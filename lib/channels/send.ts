import { whileFree } from '../core/accounts/agents.ts';
import { wordsFor } from '../core/accounts/profile.ts';
import { defineJob, type JobContext } from '../core/runs/job.ts';
import { HOUR, isWaiting, MINUTE, pause, SECOND } from '../platform/clock.ts';
import { isFileFault } from '../platform/fault.ts';
import { put, remove, type Stored, unchanged } from '../platform/record-type.ts';
import { ports, type UserScope } from '../platform/user-scope.ts';
import { yesOrNoButtons } from './buttons.ts';
import { CHANNELS, type Outgoing, ownMessage, type Part, type Sent } from './channel.ts';
import { findLink, type Link, LinkRecord } from './links.ts';
import { putOrigin, type Relay, RelayRecord, relaysOf } from './relay.ts';

/** A message is given up after the last of these retries. The user can still read it in the app. */
const RETRY_DELAYS_MS = [SECOND, 5 * SECOND, MINUTE, 5 * MINUTE, 15 * MINUTE, 30 * MINUTE];
const MAX_FAILURES = 20;
const MAX_WAIT_MS = 6 * HOUR;
const MAX_SLEEP_MS = 5 * SECOND;

type OwnText = 'channel.unsure' | 'channel.file_refused' | 'channel.file_gone';

/** Sends an agent's messages in order, a part at a time. A part that may have arrived is never sent again. */
export const relayJob = defineJob(
  RelayRecord,
  async (context) => {
    const { user, agent, signal } = context;
    while (!signal.aborted) {
      const [oldest] = await user.records.list(RelayRecord, { prefix: relaysOf(agent), limit: 1 });
      if (!oldest || isWaiting(oldest.value.notBefore, user.clock.now(), MAX_WAIT_MS)) return undefined;
      await sendNext(context, oldest);
    }
    return 'more';
  },
  { onRestart: true },
);

async function sendNext(context: JobContext, stored: Stored<Relay>): Promise<void> {
  const { user, agent, settings, features } = context;
  const { key, value: relay } = stored;
  const link = await findLink(user, relay.channel);
  const connection = await CHANNELS.in(features)
    .find(({ name }) => name === relay.channel)
    ?.open(ports.secrets(user), settings);
  if (!link || !connection) return void (await user.records.commit([remove(key)]));
  const { address } = link.value;
  const noticeOf = async (text: OwnText) =>
    connection.partsOf(address, ownMessage(relay.message.id, (await wordsFor(user)).say(text)))[0];
  const part = relay.unsure
    ? await noticeOf('channel.unsure')
    : connection.partsOf(address, await withButtons(user, relay.message))[relay.done];
  if (!part) return void (await user.records.commit([remove(key)]));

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
    ...(sent.kind === 'sent' ? [putOrigin(user, link.value, sent.id, relay)] : []),
  ]);
  await noteHealth(context, link, sent);
  if (waitsInProcess) await pause(next.waitMs, context.signal);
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
