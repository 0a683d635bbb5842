import { LIFETIME_MS } from '../../model/pauses.ts';
import { filesOf } from '../messages/message.ts';
import type { Entry, Journal } from './journal.ts';
import { notes } from './notes.ts';

/** An epoch that has grown by fewer tokens than this costs little more to write again than a new one would. */
const WORTHWHILE_TOKENS = 2000;

/** A picture or a PDF is taken to be still under discussion for this many messages. */
const MESSAGES_ABOUT_A_FILE = 3;

/**
 * Whether an epoch should give way to a small one after this long a pause. No cache outlives an hour, so the whole
 * context is then paid for again either way.
 */
export function isWorthShrinking(journal: Journal, idleMs: number): boolean {
  return idleMs >= LIFETIME_MS['1h'] && growthOf(journal) >= WORTHWHILE_TOKENS && !holdsWork(journal);
}

function growthOf(journal: Journal): number {
  // No model counted a reply that makes approved calls.
  const counts = journal.flatMap((entry) => (entry.kind === 'reply' && entry.contextTokens) || []);
  return (counts.at(-1) ?? 0) - (counts[0] ?? 0);
}

/** Whether the next message is likely to need something that a new epoch would leave behind. */
function holdsWork(journal: Journal): boolean {
  const starts = journal.flatMap(({ kind }, index) => (kind === 'message' ? [index] : []));
  // A message that follows a result or another message has steered a turn, and has not begun one.
  const lastTurn = journal.slice(
    starts.findLast((index) => !['result', 'message'].includes(journal[index - 1]?.kind ?? '')),
  );
  return (
    lastTurn.some(({ kind }) => kind === 'result' || kind === 'interruption') ||
    journal.slice(starts.at(-MESSAGES_ABOUT_A_FILE)).some(showsFile) ||
    journal.some((entry) => entry.kind === 'result' && entry.content.startsWith(notes.pending))
  );
}

function showsFile(entry: Entry): boolean {
  if (entry.kind === 'message') return filesOf(entry.message).length > 0;
  return entry.kind === 'result' && entry.pictures !== undefined;
}
