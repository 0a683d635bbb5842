import { z } from 'zod';
import type { UserScope } from '../../platform/user-scope.ts';
import { wordsOf } from '../messages/message.ts';
import type { WakeContext } from '../runs/contexts.ts';
import type { SessionRef } from '../runs/keys.ts';
import { lastPosition } from '../runs/sessions.ts';

/**
 * A question that waits for the owner's next message in a conversation. Whatever is waiting keeps the question in its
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

/** The owner's own words in a message. What they forwarded is somebody else's, and answers nothing. */
export function answerIn({ message }: WakeContext): string | undefined {
  return message.trust === 'trusted' ? wordsOf(message) : undefined;
}
