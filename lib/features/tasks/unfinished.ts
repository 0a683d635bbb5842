import { wordsOf } from '../../core/messages/message.ts';
import { MINUTE } from '../../platform/clock.ts';
import { keyTermsOf, overlap } from '../../text/terms.ts';
import type { Handling } from '../memory/index.ts';

/** A message that comes sooner than this after another may be the detail that the agent had asked for. */
const FOLLOWS_MS = 15 * MINUTE;

/** A task with this share of a message's words is all that the message asked for. */
const WHOLE_REQUEST = 0.7;

/** `open` gets a card. `unsure` gets one that waits for the owner's word, and `handled` gets none. */
type Standing = 'open' | 'unsure' | 'handled';

export interface Proposed {
  terms: Set<string>;
  /** The task has a deadline that is still ahead. */
  isForLater: boolean;
}

/**
 * Checks a task that the flush proposes against what the turns really did. The model may list every request, so this
 * is what keeps finished work from being done again.
 */
export function standingOf(task: Proposed, handled: Handling[]): Standing {
  const scores = handled.map(({ request }) => overlap(task.terms, keyTermsOf(wordsOf(request))));
  const best = Math.max(...scores);
  // A request may have been made twice, and carried out once.
  const standings = handled.flatMap((one, index) =>
    scores[index] === best ? standingAfter(task, one, handled.slice(index + 1)) : [],
  );
  return (['handled', 'unsure'] as const).find((standing) => standings.includes(standing)) ?? 'open';
}

function standingAfter(task: Proposed, turn: Handling, later: Handling[]): Standing {
  if (turn.status === 'cancelled') return 'handled';
  const repeats = repeatsOf(turn);
  if (repeats.size === 0) {
    const next = later.find(({ request }) => !request.automatic);
    const follows = next && next.request.createdAt - turn.request.createdAt < FOLLOWS_MS;
    return follows && repeatsOf(next).has('effect') ? 'unsure' : 'open';
  }

  // Work that was begun and then failed is still to be done, if doing it again can do no harm.
  if (turn.status === 'failed' && !repeats.has('effect')) return 'open';
  // The turn acted on the message. Only a deadline suggests that a part of it was left for later.
  if (!task.isForLater) return 'handled';
  if (repeats.has('effect')) return isWholeRequest(task, turn) ? 'handled' : 'unsure';
  return turn.reply === 'shown' ? 'open' : 'unsure';
}

/** Making a card does none of the work, and the ledger shows which requests have one. */
function repeatsOf({ calls }: Handling): Set<string> {
  const acts = calls.filter(({ tool, status }) => tool !== 'task' || status === 'held');
  return new Set(acts.flatMap(({ repeats }) => (repeats === 'nothing' ? [] : repeats)));
}

function isWholeRequest({ terms }: Proposed, { request }: Handling): boolean {
  const asked = [...keyTermsOf(wordsOf(request))];
  return asked.filter((term) => terms.has(term)).length >= asked.length * WHOLE_REQUEST;
}
