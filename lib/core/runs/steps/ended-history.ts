import { type Attachment, toParts } from '../../messages/message.ts';
import { type HistoryMessage, historyId } from '../history.ts';
import type { MessageOutcome } from '../message-outcome.ts';
import { inHistory, type Run } from '../run.ts';

interface Ending {
  files: Attachment[];
  /** What the model is told of a turn that ended badly. */
  interruption: string | undefined;
  withdrawn: boolean;
  /** A background run has none, as nobody is shown its history. */
  outcome: MessageOutcome | undefined;
}

/**
 * The history messages to write as a turn ends: its own, with their outcome, and the reply. Those of a turn that ended
 * badly are marked for the epochs that will carry them.
 */
export function historyOf(
  ended: Run[],
  { files, interruption, withdrawn, outcome }: Ending,
): HistoryMessage[] {
  const last = ended.at(-1);
  // The reply to a message that nobody sent enters the history when it is delivered.
  if (!last || last.message.automatic) return [];
  const turn = last.joined ?? last.id;
  const { reply, position, trust, endedAt, createdAt } = last;
  const place = { author: 'assistant' as const, runId: turn, position };
  const answer = {
    ...place,
    id: historyId(place),
    parts: toParts(reply ?? '', files),
    trust,
    createdAt: endedAt ?? createdAt,
  };
  const hasAnswer = Boolean(reply) || files.length > 0;
  const messages = [...ended.map(inHistory), ...(hasAnswer ? [answer] : [])];

  const reporter = hasAnswer ? answer : messages[0];
  return messages.map((one) => ({
    ...one,
    ...(withdrawn && { withdrawn, turn }),
    ...(one === messages.at(-1) && { interruption }),
    outcome: outcome && (one === reporter ? outcome : { status: outcome.status }),
  }));
}
