import { z } from 'zod';
import { timeOrderedId } from '../../platform/ids.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { type Message, wordsOf } from '../messages/message.ts';
import { type InboxItem, InboxRecord, inboxOf } from '../outbox/outbox.ts';
import type { WakeContext } from '../runs/contexts.ts';
import { HistoryRecord } from '../runs/history.ts';
import { keys, type SessionRef } from '../runs/keys.ts';
import { MailRecord } from '../runs/mailbox.ts';
import { lastPosition } from '../runs/sessions.ts';

/**
 * A question that waits for the owner's answer in a conversation. Whatever is waiting keeps the question in its
 * own record, as an approval and a task's card do, so the two can never be out of step.
 */
export const PendingQuestion = z.object({
  session: z.string(),
  /** The conversation's last position when the question was put. */
  after: z.number(),
});
export type PendingQuestion = z.infer<typeof PendingQuestion>;

/** Store the result in the transaction that posts the question to the owner. */
export async function pendingFromNow(
  user: UserScope,
  { agent, session }: SessionRef,
): Promise<PendingQuestion> {
  return { session, after: await lastPosition(user, { agent, session }) };
}

/** Whether a message could answer a question: it came in the question's conversation, after the question. */
export function follows({ session, after }: PendingQuestion, context: WakeContext): boolean {
  return !context.kind.background && context.session === session && context.message.position > after;
}

/** The inbox item that the message at a position replies to. This is known until the message's turn ends. */
export async function repliedTo(
  user: UserScope,
  ref: SessionRef,
  position: number,
): Promise<InboxItem | undefined> {
  const mail = (await user.records.get(MailRecord, keys.mail(ref, position)))?.value;
  const replyTo = mail?.kind === 'message' ? mail.replyTo : undefined;
  if (replyTo === undefined) return undefined;
  const said = (await user.records.get(HistoryRecord, keys.message(ref, replyTo, 'assistant')))?.value;
  if (!said) return undefined;

  // The inbox is in the order of time, and an item is as old as its message in the history.
  const inbox = inboxOf(ref.agent);
  for await (const { value: item } of user.records.each(
    InboxRecord,
    inbox,
    inbox + timeOrderedId(said.createdAt - 1),
  )) {
    if (item.createdAt > said.createdAt) break;
    if (item.session === ref.session && item.position === replyTo) return item;
  }
  return undefined;
}

/** The owner's own words in a message. What they forwarded is somebody else's, and answers nothing. */
export function answerIn({ message }: { message: Message }): string | undefined {
  return message.trust === 'trusted' && !message.automatic ? wordsOf(message) : undefined;
}
