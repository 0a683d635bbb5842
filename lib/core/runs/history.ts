import { z } from 'zod';
import { recordType } from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { withoutCredentials } from '../../text/credentials.ts';
import { Message, scrubbed, withParts } from '../messages/message.ts';
import { keys, type SessionRef } from './keys.ts';
import { MessageOutcome } from './message-outcome.ts';

/** One message of the conversation as the user sees it: no tool calls, and no notes to the model. */
export const HistoryMessage = Message.extend({
  runId: z.string(),
  /** The message's place in its session. A reply has the place of the last message that it answers. */
  position: z.number(),
  /** The position of the delivery that a user's message answers. */
  replyTo: z.number().optional(),
  /** A background run sent the message, which answers no other. */
  unasked: z.boolean().optional(),
  /** The kind of inbox item that an unasked message is, such as `reminder`. */
  kind: z.string().optional(),
  /** The chat run whose request a delivery came of, if that is not `runId`. */
  askedIn: z.string().optional(),
  /** The message made the model refuse the request, so it is never shown to a model again. */
  withdrawn: z.boolean().optional(),
  /** The run that began a withdrawn message's turn. */
  turn: z.string().optional(),
  /** What the model is told of a turn that ended here without its reply. */
  interruption: z.string().optional(),
  outcome: MessageOutcome.optional(),
  createdAt: z.number(),
});
export type HistoryMessage = z.infer<typeof HistoryMessage>;

/** A user's message has the id of its run. A run may send several messages, so the agent's ids include the position. */
export function historyId({
  author,
  runId,
  position,
}: Pick<HistoryMessage, 'author' | 'runId' | 'position'>): string {
  return author === 'user' ? runId : `${runId}.${position}`;
}

const HistoryFormat1 = z.object({ role: Message.shape.author, runId: z.string(), position: z.number() });

export const HistoryRecord = recordType('said', HistoryMessage, {
  // `scrubHistory` rewrites each message together with its run.
  forget: 'own-step',
  restore: 'put-back',
  export: { as: 'transcripts', by: 'carrier' },
  changes: 'none',
  upgrades: [
    (old) => {
      const { role: author, ...place } = HistoryFormat1.parse(old);
      return { ...withParts(old), author, id: historyId({ author, ...place }) };
    },
  ],
});

/** The history from one position up to, and not including, another. A mark stands for each credential in it. */
export async function historyBetween(
  user: UserScope,
  ref: SessionRef,
  since: number,
  before: number,
): Promise<HistoryMessage[]> {
  return (await historyAsTyped(user, ref, since, before)).map((one) => scrubbed(one, withoutCredentials));
}

/** As `historyBetween`, with the credentials. It is never for a model, a note or the index. */
export async function historyAsTyped(
  user: UserScope,
  ref: SessionRef,
  since: number,
  before: number,
): Promise<HistoryMessage[]> {
  if (since >= before) return [];
  const range = {
    prefix: keys.history(ref),
    after: keys.message(ref, since - 1, 'assistant'),
    limit: 2 * (before - since),
  };
  const records = await user.records.list(HistoryRecord, range);
  return records.map(({ value }) => value).filter(({ position }) => position < before);
}
