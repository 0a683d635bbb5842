import type { UserScope } from '../../platform/user-scope.ts';
import { oneLine } from '../../text/note-lines.ts';
import { withWords, wordsOf } from '../messages/message.ts';
import { type HistoryMessage, historyBetween } from './history.ts';
import { keys, type SessionRef } from './keys.ts';
import { notes } from './notes.ts';
import { RunRecord } from './run.ts';

const SUBJECT_CHARS = 150;

/**
 * Returns the message with a pointer in the place of its text, which a clean context may not be shown. `history` may
 * hold the request that it answers.
 */
export function asPointer(
  ref: SessionRef,
  message: HistoryMessage,
  history: HistoryMessage[],
): HistoryMessage {
  // Only what the owner typed can be the subject. A forwarded message is somebody else's words.
  const request = history.find(
    (one) =>
      one.id === requestIdOf(message) && one.author === 'user' && one.trust === 'trusted' && !one.withdrawn,
  );
  const subject = request ? oneLine(wordsOf(request), SUBJECT_CHARS) : '';
  return {
    ...withWords(message, notes.pointer(ref.session, message.position, subject)),
    trust: 'trusted',
    interruption: message.interruption && notes.unfinished,
  };
}

/** A conversation as a clean context may be shown it. */
export function withPointers(ref: SessionRef, history: HistoryMessage[]): HistoryMessage[] {
  return history.map((one) => (one.trust === 'trusted' ? one : asPointer(ref, one, history)));
}

/** Reads the requests that these deliveries came of, where they were made in the same conversation. */
export async function requestsBehind(
  user: UserScope,
  ref: SessionRef,
  deliveries: HistoryMessage[],
): Promise<HistoryMessage[]> {
  const read = async (id: string) => {
    const run = (await user.records.get(RunRecord, keys.run(id)))?.value;
    const isHere = run?.agent === ref.agent && run.session === ref.session;
    return isHere ? historyBetween(user, ref, run.position, run.position + 1) : [];
  };
  return (await Promise.all([...new Set(deliveries.map(requestIdOf))].map(read))).flat();
}

/** Work that a chat began is in the budget group of that chat's run, so `askedIn` may also be a group that is no run. */
const requestIdOf = ({ askedIn, runId }: HistoryMessage) => askedIn ?? runId;
