import { z } from 'zod';
import { Fault } from '../platform/fault.ts';
import { recordType } from '../platform/record-type.ts';
import type { UserScope } from '../platform/user-scope.ts';
import { Trust } from '../workspace/labels.ts';
import { Attachment } from './attachments.ts';
import { keys, type SessionRef } from './keys.ts';

export const MAIN_SESSION = 'main';

export const SessionId = z
  .string()
  .regex(/^[A-Za-z0-9][\w.:-]{0,127}$/, 'must be 1 to 128 letters, digits, ".", ":", "-" or "_"');

export const Session = z.object({
  id: z.string(),
  /** Of the latest mail. Taking the next one in a transaction is what puts messages in order. */
  position: z.number(),
  createdAt: z.number(),
  updatedAt: z.number(),
});
export type Session = z.infer<typeof Session>;
export const SessionRecord = recordType('session', Session);

/** One message of the conversation as the user sees it: no tool calls, and no notes to the model. */
export const Said = z.object({
  role: z.enum(['user', 'assistant']),
  text: z.string(),
  attachments: z.array(Attachment).optional(),
  runId: z.string(),
  /** Of the message in its session, or for a reply, of the last message that it answers. */
  position: z.number(),
  /** A background run sent it. It answers no message. */
  unasked: z.boolean().optional(),
  /** It made the model refuse the request, so it is never shown to a model again. */
  withdrawn: z.boolean().optional(),
  /** For a withdrawn message: the run that began its turn. */
  turn: z.string().optional(),
  /** What the model is told of a turn that ended here without its reply. */
  interruption: z.string().optional(),
  trust: Trust,
  createdAt: z.number(),
});
export type Said = z.infer<typeof Said>;
export const SaidRecord = recordType('said', Said);

/** A session exists from its first message, but for `main`, which always does. */
export async function assertSession(user: UserScope, ref: SessionRef): Promise<void> {
  if (ref.session === MAIN_SESSION || (await user.records.get(SessionRecord, keys.session(ref)))) return;
  throw new Fault('not_found', `The agent "${ref.agent}" has no session "${ref.session}".`);
}

/** The position of the latest message. Whatever the user sends from now on has a higher one. */
export async function lastPosition(user: UserScope, ref: SessionRef): Promise<number> {
  return (await user.records.get(SessionRecord, keys.session(ref)))?.value.position ?? 0;
}
