import { z } from 'zod';
import type { InboxItem } from '../inbox/parcels.ts';
import { DAY } from '../platform/clock.ts';
import { timeOrderedId } from '../platform/ids.ts';
import { put, recordType, type Write } from '../platform/record-type.ts';
import type { UserScope } from '../platform/user-scope.ts';
import { putJob } from '../runs/job.ts';
import type { SessionRef } from '../runs/keys.ts';
import { type Approval, ApprovalRecord, openOf } from '../trust/approvals.ts';
import { ownedBy } from '../workspace/owned-by.ts';
import { visible } from '../workspace/visible.ts';
import type { Outgoing } from './channel.ts';
import { type Link, listLinks } from './links.ts';

/** A longer call is not shown, and so cannot be approved there. */
const MAX_APPROVAL_CHARS = 8000;
const ANSWERABLE_MS = 30 * DAY;

const Origin = z.object({ agent: z.string(), session: z.string(), position: z.number().optional() });

/** A message on its way to a channel. */
export const Relay = Origin.extend({
  channel: z.string(),
  message: z.object({ text: z.string(), verbatim: z.boolean().optional(), approval: z.string().optional() }),
  /** How many of its parts are done. */
  done: z.number(),
  /** The next part has been handed over, and nothing is known of it. */
  unsure: z.boolean(),
  failures: z.number(),
  notBefore: z.number(),
});
export type Relay = z.infer<typeof Relay>;
export const RelayRecord = { ...recordType('relay', Relay), lane: 'relay' };
export const relaysOf = (agent: string) => `${ownedBy(agent)}relay/`;

/** Where a message that was sent came from, so that an answer to it goes there. */
export const OriginRecord = recordType('relayed', Origin);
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

/** No writes for a user who has no channel. */
export async function relaysFor(user: UserScope, item: InboxItem): Promise<Write[]> {
  const links = await listLinks(user);
  if (links.length === 0) return [];
  const held = await Promise.all(
    (item.approvalIds ?? []).map((id) => user.records.get(ApprovalRecord, openOf(item.agent) + id)),
  );
  const messages = item.approvalIds
    ? held.flatMap((one) => (one?.value.status === 'pending' ? asking(one.value) : []))
    : [{ text: item.text }];
  return links.flatMap(({ value: { channel, agent } }) =>
    messages.map((message) =>
      relay(
        user,
        channel,
        item,
        agent === item.agent ? message : { ...message, text: `From ${item.agent}:\n\n${message.text}` },
      ),
    ),
  );
}

/** From what is stored, and whole. */
function asking(approval: Approval): Outgoing {
  const { tool, input } = approval.inner ?? approval;
  const whole = [`Approve ${tool}?`, approval.reason, JSON.stringify(input, null, 1), approval.diff]
    .filter(Boolean)
    .join('\n\n');
  const text = visible(whole);
  return text.length <= MAX_APPROVAL_CHARS
    ? { text, verbatim: true, approval: approval.id }
    : {
        text: `A call to ${tool} waits for you, and is too long to show here. Decide in the app.`,
        verbatim: true,
      };
}
