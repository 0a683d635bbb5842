import { z } from 'zod';
import { agentName } from '../core/accounts/agent-name.ts';
import { wordsFor } from '../core/accounts/profile.ts';
import { withParts, withWords, wordsOf } from '../core/messages/message.ts';
import type { InboxItem } from '../core/outbox/outbox.ts';
import { openApprovals } from '../core/questions/approvals.ts';
import { putJob } from '../core/runs/job.ts';
import type { SessionRef } from '../core/runs/keys.ts';
import { ownedBy } from '../core/workspace/owned-by.ts';
import { Workspace } from '../core/workspace/workspace.ts';
import { DAY } from '../platform/clock.ts';
import { derivedId, timeOrderedId } from '../platform/ids.ts';
import { BOOKKEEPING } from '../platform/record-policies.ts';
import { put, recordType, type Write } from '../platform/record-type.ts';
import type { UserScope } from '../platform/user-scope.ts';
import { approvalRequest } from './approval-request.ts';
import { Outgoing } from './channel.ts';
import { type Link, listLinks } from './links.ts';

const ANSWERABLE_MS = 30 * DAY;

const Origin = z.object({ agent: z.string(), session: z.string(), position: z.number().optional() });

/** A message on its way to a channel. */
export const Relay = Origin.extend({
  channel: z.string(),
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

/** The agent and session that a sent message came from, so that the user's reply to it goes there. */
export const OriginRecord = recordType('relayed', Origin, BOOKKEEPING);
export const originKey = ({ channel, address }: Link, id: string) => `relayed/${channel}/${address}/${id}`;

export function putOrigin(user: UserScope, link: Link, id: string, relay: Relay): Write {
  return put(OriginRecord, originKey(link, id), Origin.parse(relay), {
    expiresAt: user.clock.now() + ANSWERABLE_MS,
  });
}

export function relay(
  user: UserScope,
  channel: string,
  origin: SessionRef & { position?: number },
  message: Outgoing,
): Write {
  const value = {
    ...Origin.parse(origin),
    channel,
    message,
    done: 0,
    unsure: false,
    failures: 0,
    notBefore: 0,
  };
  return putJob(user, RelayRecord, relaysOf(origin.agent) + timeOrderedId(user.clock.now()), value);
}

/** The writes that relay an inbox item to each paired chat. There are none for a user who has no paired chat. */
export async function relaysFor(user: UserScope, item: InboxItem): Promise<Write[]> {
  const links = await listLinks(user);
  if (links.length === 0) return [];

  const messages = item.approvalIds ? await requestsFor(user, item) : [Outgoing.parse(item)];

  const signed = links.some(({ value }) => value.agent !== item.agent)
    ? await withSender(user, item.agent, messages)
    : messages;
  return links.flatMap(({ value: { channel, agent } }) =>
    (agent === item.agent ? messages : signed).map((message) => relay(user, channel, item, message)),
  );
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
