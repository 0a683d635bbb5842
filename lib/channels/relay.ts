import { z } from 'zod';
import { agentName } from '../core/accounts/agent-name.ts';
import { wordsFor } from '../core/accounts/profile.ts';
import { withParts, withWords, wordsOf } from '../core/messages/message.ts';
import type { InboxItem } from '../core/outbox/outbox.ts';
import { type Approval, ApprovalRecord, openOf } from '../core/questions/approvals.ts';
import { putJob } from '../core/runs/job.ts';
import type { SessionRef } from '../core/runs/keys.ts';
import { ownedBy } from '../core/workspace/owned-by.ts';
import { Workspace } from '../core/workspace/workspace.ts';
import { DAY } from '../platform/clock.ts';
import { derivedId, timeOrderedId } from '../platform/ids.ts';
import { BOOKKEEPING } from '../platform/record-policies.ts';
import { put, recordType, type Write } from '../platform/record-type.ts';
import type { UserScope } from '../platform/user-scope.ts';
import { visible } from '../text/visible.ts';
import { Outgoing, ownMessage } from './channel.ts';
import { type Link, listLinks } from './links.ts';

/** A longer tool call is not shown in the chat, and so cannot be approved there. */
const MAX_APPROVAL_CHARS = 8000;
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

  const approvals = await Promise.all(
    (item.approvalIds ?? []).map((id) => user.records.get(ApprovalRecord, openOf(item.agent) + id)),
  );
  const messages = item.approvalIds
    ? approvals.flatMap((one) => (one?.value.status === 'pending' ? approvalRequest(one.value) : []))
    : [Outgoing.parse(item)];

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

/** The message that asks for an approval. It is built from the stored call, and shows the whole call or none of it. */
function approvalRequest(approval: Approval): Outgoing {
  const { tool, input } = approval.inner ?? approval;
  const whole = [`Approve ${tool}?`, approval.reason, JSON.stringify(input, null, 1), approval.diff]
    .filter(Boolean)
    .join('\n\n');
  const text = visible(whole);
  const tooLong = `A call to ${tool} waits for you, and is too long to show here. Decide in the app.`;
  return text.length <= MAX_APPROVAL_CHARS
    ? { ...ownMessage(approval.id, text), trust: approval.trust, verbatim: true, approval: approval.id }
    : { ...ownMessage(approval.id, tooLong), verbatim: true };
}
