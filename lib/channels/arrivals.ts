import { z } from 'zod';
import { MAX_MESSAGE_CHARS } from '../core/runs/accept.ts';
import { ATTACHMENT_LIMITS } from '../core/runs/attachments.ts';
import { putJob } from '../core/runs/job.ts';
import { ownedBy } from '../core/workspace/owned-by.ts';
import { SECOND } from '../platform/clock.ts';
import { Fault } from '../platform/fault.ts';
import { derivedId } from '../platform/ids.ts';
import { recordType, remove, type Write } from '../platform/record-type.ts';
import type { UserScope } from '../platform/user-scope.ts';
import { Incoming } from './channel.ts';
import { commandIn } from './chat-commands.ts';

const MAX_WAITING = 100;
/** They must fit in one transaction. */
const MAX_DROPPED = 90;

/** The parts of a cut text are sent one straight after another. */
const MAX_GAP_MS = 5 * SECOND;

/** An album has up to ten parts, and this many parts of a cut text fit in one message. */
export const MAX_PIECES = 20;

/** A message from a paired chat that is stored, and has not entered its conversation yet. */
const Arrival = z.object({
  agent: z.string(),
  session: z.string(),
  channel: z.string(),
  message: Incoming,
  receivedAt: z.number(),
});
export type Arrival = z.infer<typeof Arrival>;

const allOf = (agent: string) => `${ownedBy(agent)}arrival/`;
export const arrivalsOf = ({ agent, channel }: Pick<Arrival, 'agent' | 'channel'>) =>
  `${allOf(agent)}${channel}/`;

export const ArrivalRecord = {
  ...recordType('arrival', Arrival, {
    forget: {
      prefix: allOf,
      clear(
        { message: { text, shared, answers, ...rest }, ...arrival }: Arrival,
        scrub: (text: string) => string,
      ) {
        const quoted = answers && { ...answers, text: answers.text && scrub(answers.text) };
        return {
          ...arrival,
          message: { ...rest, text: scrub(text), shared: shared && scrub(shared), answers: quoted },
        };
      },
    },
    restore: 'drop',
    export: 'none',
    changes: 'none',
  }),
  lane: 'arrival',
};

/** The key sorts by the service's order, so messages that wait together are taken as they were sent. */
export async function putArrival(user: UserScope, arrival: Omit<Arrival, 'receivedAt'>): Promise<Write> {
  const { unsupported, text, files, order, id } = arrival.message;
  if (unsupported) throw new Fault('unsupported_media_type', 'That kind of message is not taken.');
  if (text.length > MAX_MESSAGE_CHARS || files.length > ATTACHMENT_LIMITS.files)
    throw new Fault('too_large', 'The message is too large.');
  if ((await user.records.keys({ prefix: arrivalsOf(arrival), limit: MAX_WAITING })).length >= MAX_WAITING)
    throw new Fault('limit_reached', 'Too many messages are waiting.');
  const key = `${arrivalsOf(arrival)}${String(order).padStart(17, '0')}.${derivedId(id)}`;
  return putJob(user, ArrivalRecord, key, { ...arrival, receivedAt: user.clock.now() });
}

/** The writes that give up the messages that are waiting for their files, behind which a `/stop` would wait too. */
export async function dropDownloads(
  user: UserScope,
  chat: Pick<Arrival, 'agent' | 'channel'>,
): Promise<Write[]> {
  const waiting = await user.records.list(ArrivalRecord, { prefix: arrivalsOf(chat), limit: MAX_DROPPED });
  return waiting.flatMap(({ key, value }) => (value.message.files.length > 0 ? remove(key) : []));
}

/** How many of the oldest arrivals were sent as one message, and whether more of it may be on the way. */
export function piecesIn(waiting: Incoming[]): { count: number; isOpen: boolean } {
  let count = 1;
  for (; count < Math.min(waiting.length, MAX_PIECES); count++)
    if (!goesOn(waiting[count - 1], waiting[count])) break;
  const last = waiting[count - 1];
  return {
    count,
    isOpen:
      !last?.edited && Boolean(last?.album ?? last?.isCut) && count === waiting.length && count < MAX_PIECES,
  };
}

function goesOn(before: Incoming | undefined, next: Incoming | undefined): boolean {
  if (!before || !next || before.edited || next.edited) return false;
  if (before.album) return next.album === before.album;
  const isApart =
    (next.sentAt ?? 0) - (before.sentAt ?? 0) > MAX_GAP_MS ||
    (next.answers && next.answers.id !== before.answers?.id);
  if (isApart) return false;
  return (
    Boolean(before.isCut) &&
    next.files.length === 0 &&
    !next.forwarded === !before.forwarded &&
    !commandIn(next)
  );
}
