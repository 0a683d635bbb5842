import { z } from 'zod';
import { agentName } from '../core/accounts/agent-name.ts';
import { wordsFor } from '../core/accounts/profile.ts';
import { withParts, withWords, wordsOf } from '../core/messages/message.ts';
import type { InboxItem } from '../core/outbox/outbox.ts';
import { openApprovals } from '../core/questions/approvals.ts';
import { putJob } from '../core/runs/job.ts';
import type { SessionRef } from '../core/runs/keys.ts';
import { findRun, Via } from '../core/runs/run.ts';
import { ownedBy } from '../core/workspace/owned-by.ts';
import { Workspace } from '../core/workspace/workspace.ts';
import { derivedId, timeOrderedId } from '../platform/ids.ts';
import { recordType, type Write } from '../platform/record-type.ts';
import type { UserScope } from '../platform/user-scope.ts';
import { visible } from '../text/visible.ts';
import { approvalRequest } from './approval-request.ts';
import { Outgoing, ownMessage } from './channel.ts';
import { chosenOf, listLinks } from './links.ts';
import { Origin } from './origins.ts';

/** A message on its way to a channel. */
export const Relay = Origin.pick({ agent: true, session: true, position: true, runId: true }).extend({
  ...Via.shape,
  message: Outgoing,
  /** How many of the message's parts have been sent. */
  done: z.number(),
  /** The next part has been handed to the service, and may or may not have arrived. */
  unsure: z.boolean(),
  failures: z.number(),
  notBefore: z.number(),
});
export type Relay = z.infer<typeof Relay>;

export const relaysOf = (agent: string) => `${ownedBy(agent)}relay/`;
export const RelayRecord = {
  ...recordType('relay', Relay, {
    forget: { drop: relaysOf },
    restore: 'drop',
    export: 'none',
    changes: 'none',
    upgrades: [
      (old) => {
        const { message, ...rest } = z.looseObject({ message: z.unknown() }).parse(old);
        // Format 1 has no trust label, so its text is taken as untrusted.
        const missing = { id: derivedId(JSON.stringify(message)), author: 'assistant', trust: 'untrusted' };
        return { ...rest, message: { ...missing, ...withParts(message) } };
      },
    ],
  }),
  lane: 'relay',
};

export function relay(
  user: UserScope,
  via: Via,
  { agent, session, position, runId }: Pick<Relay, 'agent' | 'session' | 'position' | 'runId'>,
  message: Outgoing,
): Write {
  const progress = { done: 0, unsure: false, failures: 0, notBefore: 0 };
  const value = {
    agent,
    session,
    position,
    runId,
    channel: via.channel,
    thread: via.thread,
    message,
    ...progress,
  };
  return putJob(user, RelayRecord, relaysOf(agent) + timeOrderedId(user.clock.now()), value);
}

/** The write that tells a chat something in our own words, which are not read as Markdown. */
export function tell(
  user: UserScope,
  via: Via,
  { agent, session }: SessionRef,
  text: string,
  more: Partial<Outgoing> = {},
): Write {
  return relay(
    user,
    via,
    { agent, session },
    { ...ownMessage(user.newId(), visible(text)), verbatim: true, ...more },
  );
}

/**
 * The writes that relay an inbox item. What came of a message in a chat goes back there, and anything else goes to
 * the chat that the user has chosen. There are none for a user who has no paired chat.
 */
export async function relaysFor(user: UserScope, item: InboxItem, askedIn = item.runId): Promise<Write[]> {
  const links = (await listLinks(user)).map(({ value }) => value);
  const chosen = chosenOf(links);
  if (!chosen) return [];

  const request = askedIn && !item.scheduleId ? await findRun(user, askedIn) : undefined;
  const asked = links.find(({ channel }) => channel === request?.value.via);
  const via = asked ? { channel: asked.channel, thread: request?.value.thread } : chosen;

  const messages = item.approvalIds ? await requestsFor(user, item) : [Outgoing.parse(item)];
  const signed =
    (asked ?? chosen).agent === item.agent ? messages : await withSender(user, item.agent, messages);
  return signed.map((message) => relay(user, via, { ...item, runId: undefined }, message));
}

/** A chat is paired with one agent, so a message from another says who sent it. */
async function withSender(user: UserScope, agent: string, messages: Outgoing[]): Promise<Outgoing[]> {
  const words = await wordsFor(user);
  const from = words.say('channel.from', { name: await agentName(new Workspace(user, agent), words) });
  return messages.map((message) => withWords(message, `${from}\n\n${wordsOf(message)}`));
}

/** One request for each group that an item asks about, if any of its calls is still pending. */
async function requestsFor(user: UserScope, { agent, approvalIds = [] }: InboxItem): Promise<Outgoing[]> {
  const [open, words] = await Promise.all([openApprovals(user, agent), wordsFor(user)]);
  const pending = open.flatMap(({ value }) => (value.status === 'pending' ? value : []));
  const groups = new Set(pending.filter(({ id }) => approvalIds.includes(id)).map(({ groupId }) => groupId));
  return [...groups].map((id) =>
    approvalRequest(
      id,
      pending.filter(({ groupId }) => groupId === id),
      words,
    ),
  );
}
