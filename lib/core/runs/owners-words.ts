import { linesOf, withLineFeeds } from '../../text/text.ts';
import { wordsOf } from '../messages/message.ts';
import type { RunContext } from './contexts.ts';
import type { Turn } from './head.ts';
import { startOf } from './transcript.ts';

const QUOTE = /^\s*(?:(?:[-*+]|\d{1,9}[.)])\s+)?[>＞]/;
const FENCE = /^\s*(`{3,}|~{3,})/;

/**
 * What the owner typed in this turn, one text for each message. A forwarded message, a file, the message that is
 * replied to and a background run's prompt are not among it, and nor is anything that Markdown marks as quoted.
 */
export function ownersWords({ kind, journal }: RunContext, turn: Turn): string[] {
  if (kind.background) return [];
  return journal
    .slice(startOf(journal, turn))
    .flatMap((entry) => (entry.kind === 'message' ? entry.message : []))
    .filter(({ author, trust }) => author === 'user' && trust === 'trusted')
    .flatMap((message) => withoutQuotes(wordsOf(message)) || []);
}

/** As in Markdown, a block quote lasts until a blank line, and a fence that is never closed until the end. */
export function withoutQuotes(text: string): string {
  let fence: string | undefined;
  let isQuoted = false;
  const own = linesOf(withLineFeeds(text)).filter((line) => {
    const marks = FENCE.exec(line)?.[1];
    if (fence !== undefined) {
      if (marks?.startsWith(fence) && line.trim() === marks) fence = undefined;
      return false;
    }
    fence = marks;
    isQuoted = QUOTE.test(line) || (isQuoted && line.trim() !== '');
    return fence === undefined && !isQuoted;
  });
  return own.join('\n').trim();
}
