import { wordsOf } from '../../core/messages/message.ts';
import { MINUTE } from '../../platform/clock.ts';
import { keyTermsOf, overlap } from '../../text/terms.ts';
import type { Handling } from '../memory/index.ts';

/** A message that comes sooner than this after another may be the detail that the agent had asked for. */
const FOLLOWS_MS = 15 * MINUTE;

/** A task with this share of a message's words is all that the message asked for. */
const WHOLE_REQUEST = 0.7;

/** `open` gets a card. `unsure` gets one that waits for the owner's word, and `handled` gets none. */
type WorkLeft = 'open' | 'unsure' | 'handled';

export interface Proposed {
  terms: Set<string>;
  /** The task has a deadline that is still ahead. */
  isForLater: boolean;
  /** The model says that the agent acted on the message, and left this part of it undone. */
  isLeftOver: boolean;
}

/**
 * Returns a check of the tasks that the flush proposes against what the turns really did. The model may list every
 * request, so this is what keeps finished work from being done again.
 */
export function checkAgainst(handled: Handling[]): (task: Proposed) => WorkLeft {
  const turns = handled
    .filter(({ request }) => !request.automatic)
    .map((one): Turn => ({ ...one, terms: keyTermsOf(wordsOf(one.request)) }));
  return (task) => {
    const scores = turns.map(({ terms }) => overlap(task.terms, terms));
    const best = Math.max(...scores);
    // A request may have been made twice, and carried out once.
    const answers = turns.flatMap((turn, index) =>
      scores[index] === best ? workLeftAfter(task, turn, turns[index + 1]) : [],
    );
    return (['handled', 'unsure'] as const).find((answer) => answers.includes(answer)) ?? 'open';
  };
}

interface Turn extends Handling {
  terms: Set<string>;
}

function workLeftAfter(task: Proposed, turn: Turn, next: Turn | undefined): WorkLeft {
  const isWholeRequest =
    [...turn.terms].filter((term) => task.terms.has(term)).length >= turn.terms.size * WHOLE_REQUEST;
  const usedLedger = turn.calls.some(({ tool, status }) => tool === 'task' && status === 'done');
  if (turn.status === 'cancelled' || (usedLedger && isWholeRequest)) return 'handled';

  const mayBeLeft = !isWholeRequest && (task.isForLater || task.isLeftOver);
  if (wouldRepeat(turn, 'effect')) return mayBeLeft ? 'unsure' : 'handled';
  const follows = next && next.request.createdAt - turn.request.createdAt < FOLLOWS_MS;
  const untouched = follows && wouldRepeat(next, 'effect') ? 'unsure' : 'open';
  if (turn.status === 'failed') return untouched;
  if (wouldRepeat(turn, 'work')) {
    // The model has read a reply that is not hidden, so its word on a part of the message stands.
    if (turn.reply !== 'hidden') return task.isForLater || !isWholeRequest ? untouched : 'handled';
    return task.isForLater || mayBeLeft ? 'unsure' : 'handled';
  }

  // A reply may be all that the request needed, and nobody can tell that of a hidden one.
  if (turn.reply !== 'hidden' || task.isForLater) return untouched;
  const hasRead = !usedLedger && turn.calls.some(({ status }) => status === 'done');
  return hasRead && !mayBeLeft ? 'handled' : 'unsure';
}

/** Whether doing the turn again would repeat this. Making a card does none of the work, so it does not count. */
function wouldRepeat({ calls }: Turn, what: 'work' | 'effect'): boolean {
  return calls.some(
    ({ tool, status, repeats }) => repeats === what && (tool !== 'task' || status === 'held'),
  );
}
