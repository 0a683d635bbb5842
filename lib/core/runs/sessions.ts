import { z } from 'zod';
import { Fault } from '../../platform/fault.ts';
import { topicUnder } from '../../platform/record-policies.ts';
import { recordType } from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { keys, type SessionRef } from './keys.ts';

export const MAIN_SESSION = 'main';

export const SessionId = z
  .string()
  .regex(/^[A-Za-z0-9][\w.:-]{0,127}$/, 'must be 1 to 128 letters, digits, ".", ":", "-" or "_"');

const Session = z.object({
  id: z.string(),
  /**
   * The position of the latest message or reset. Taking the next one in a transaction is what puts messages in order.
   */
  position: z.number(),
  createdAt: z.number(),
  updatedAt: z.number(),
});

export const SessionRecord = recordType('session', Session, {
  forget: 'no-words',
  restore: 'put-back',
  export: 'elsewhere',
  changes: topicUnder('messages', keys.sessions),
});

/** A session exists from its first message, but for `main`, which always does. */
export async function assertSession(user: UserScope, ref: SessionRef): Promise<void> {
  if (ref.session === MAIN_SESSION || (await user.records.get(SessionRecord, keys.session(ref)))) return;
  throw new Fault('not_found', `The agent "${ref.agent}" has no session "${ref.session}".`);
}

/** The position of the latest message. Whatever the user sends from now on has a higher one. */
export async function lastPosition(user: UserScope, ref: SessionRef): Promise<number> {
  return (await user.records.get(SessionRecord, keys.session(ref)))?.value.position ?? 0;
}
