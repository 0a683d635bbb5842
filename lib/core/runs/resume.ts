import { put, type Write } from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import type { Message } from '../messages/message.ts';
import { UNSTARTED } from './accept.ts';
import { HistoryRecord } from './history.ts';
import { keys, type SessionRef } from './keys.ts';
import { nextSlot } from './mailbox.ts';
import { historyExpiryIn, type RunOrigin } from './origin.ts';
import { inHistory, type Run, RunRecord } from './run.ts';

/**
 * Returns the writes that give a session a turn in which to make its approved calls. The turn's message has no words,
 * so nothing in it can be taken for the owner's. If an earlier turn has made the calls, it is dropped at no cost.
 */
export async function resumeSession(user: UserScope, ref: SessionRef, origin: RunOrigin): Promise<Write[]> {
  const { address, take } = await nextSlot(user, ref);
  const runId = `run_${user.newId()}`;
  const message: Message = { id: runId, author: 'user', parts: [], trust: 'trusted', automatic: true };
  const queued: Run = { ...UNSTARTED, ...address, id: runId, message, createdAt: user.clock.now() };
  // A reply to itself answers no delivery, so it draws no labelled one into the context.
  const replyTo = address.position;
  return [
    ...take({ ...address, kind: 'message', runId, steers: false, cancelRequested: false, origin, replyTo }),
    put(RunRecord, keys.run(runId), queued),
    // Nobody is shown this record. Forgetting and erasure find the run through it.
    put(HistoryRecord, keys.message(ref, address.position, 'user'), inHistory(queued), {
      expiresAt: historyExpiryIn(ref, user),
    }),
  ];
}
