import { type Quote, wordsOf } from '../core/messages/message.ts';
import { findRun } from '../core/runs/run.ts';
import { MINUTE } from '../platform/clock.ts';
import type { UserScope } from '../platform/user-scope.ts';
import { shortened } from '../text/text.ts';
import type { Incoming } from './channel.ts';
import { digestOf, type Origin } from './origins.ts';

const OVERTAKING_MS = 10 * MINUTE;
const MAX_QUOTE_CHARS = 2000;
const MAX_SHARED_CHARS = 20_000;

/**
 * What a message refers to. `before` is what we know of the message itself, and `answered` of the one that it replies
 * to. A message is no news if a later text of it has been taken, or if an edit has left its text as it was.
 */
export async function quoteOf(
  user: UserScope,
  message: Incoming,
  { before, answered }: Record<'before' | 'answered', Origin | undefined>,
): Promise<{ quote?: Quote; isNews: boolean }> {
  const { order, edited, sentAt = user.clock.now(), answers, shared } = message;
  if (before && (!edited || (before.order ?? 0) >= order)) return { isNews: false };
  if (edited) {
    // An edit of a message that we do not know is taken only if it may have overtaken that message.
    const isNews = before ? before.digest !== digestOf(message) : user.clock.now() - sentAt < OVERTAKING_MS;
    return { quote: quoteWith('edit', await textOf(user, before), before?.trust ?? 'trusted'), isNews };
  }

  const replied = answers?.text ?? (await textOf(user, answered));
  if (shared) return { quote: quoteWith('shared', shared, 'untrusted'), isNews: true };
  // Text that we have no record of may be anybody's.
  return {
    quote: replied ? quoteWith('reply', replied, answered?.trust ?? 'untrusted') : undefined,
    isNews: true,
  };
}

function quoteWith(kind: Quote['kind'], text: string, trust: Quote['trust']): Quote {
  return {
    kind,
    text: shortened(text, kind === 'shared' ? MAX_SHARED_CHARS : MAX_QUOTE_CHARS).toWellFormed(),
    trust,
  };
}

/** The text is read from the run, so that a forget has only that to change. */
async function textOf(user: UserScope, origin: Origin | undefined): Promise<string> {
  const run = origin?.runId && (await findRun(user, origin.runId))?.value;
  if (!run) return '';
  return origin.order === undefined ? (run.reply ?? '') : wordsOf(run.message);
}
