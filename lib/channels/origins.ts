import { z } from 'zod';
import { Trust } from '../core/workspace/labels.ts';
import { DAY } from '../platform/clock.ts';
import { derivedId } from '../platform/ids.ts';
import { BOOKKEEPING } from '../platform/record-policies.ts';
import { put, recordType, type Write } from '../platform/record-type.ts';
import type { UserScope } from '../platform/user-scope.ts';
import { Button, type Incoming } from './channel.ts';
import type { Link } from './links.ts';

const ANSWERABLE_MS = 30 * DAY;

/** What we know of one message in a chat, for when the owner replies to it, edits it or presses one of its buttons. */
export const Origin = z.object({
  agent: z.string(),
  session: z.string(),
  /** The message's place in the session, if it is a delivery. */
  position: z.number().optional(),
  /** The run whose reply the message is, or which the owner's message began. */
  runId: z.string().optional(),
  /** Set for a message of the owner's. It is the `order` of its latest text. */
  order: z.number().optional(),
  /** A digest of that text. A service may report an edit that changes nothing, such as a reaction. */
  digest: z.string().optional(),
  trust: Trust.optional(),
  buttons: z.array(z.array(Button)).optional(),
});
export type Origin = z.infer<typeof Origin>;

export const OriginRecord = recordType('relayed', Origin, BOOKKEEPING);

export const digestOf = ({ id, text }: Incoming) => derivedId(id, text);

type Chat = Pick<Link, 'channel' | 'address'>;
const keyOf = ({ channel, address }: Chat, id: string) => `relayed/${channel}/${address}/${id}`;

export async function findOrigin(
  user: UserScope,
  chat: Chat,
  id: string | undefined,
): Promise<Origin | undefined> {
  return id === undefined ? undefined : (await user.records.get(OriginRecord, keyOf(chat, id)))?.value;
}

export function putOrigin(user: UserScope, chat: Chat, id: string, origin: Origin): Write {
  return put(OriginRecord, keyOf(chat, id), origin, { expiresAt: user.clock.now() + ANSWERABLE_MS });
}
