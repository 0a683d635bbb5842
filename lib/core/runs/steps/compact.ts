import { compacted, digest, passagesOf, tokensIn } from '../compaction.ts';
import { noticeEvent } from '../events.ts';
import type { Turn } from '../head.ts';
import { historyBetween } from '../history.ts';
import { gather } from '../hooks.ts';
import { openingOf } from '../journal.ts';
import { withPointers } from '../pointers.ts';
import { runContext, type Work } from '../work.ts';

/**
 * Moves the conversation into a smaller epoch. The summary and the boundary are one write. Without a summary
 * the boundary stays where it is, unless the model can take no more.
 */
export async function compact(work: Work, before: Turn): Promise<void> {
  const { lease, settings, features, signal } = work;
  const { user, ref, journal } = lease;
  const { id, position } = before.runs[0];
  const full = before.compaction === 'forced';
  const earlier = openingOf(journal).summary?.text;
  const context = {
    ...runContext(work, id),
    model: work.model,
    earlier,
    passages: passagesOf(journal, before),
    full,
    through: position - 1,
  };
  const made = await gather(user, features, (feature) => feature.onCompact?.(context));
  if (signal.aborted) return;

  const notices = [
    ...made.notices,
    ...(full && !made.summary ? [context.words.notice('context_shrunk')] : []),
  ];
  const turn: Turn = {
    ...before,
    compaction: made.summary || full ? 'done' : 'failed',
    notices: [...before.notices, ...notices],
  };
  const events = notices.map(noticeEvent);
  if (turn.compaction === 'failed') return void (await lease.save({ turn, events, writes: made.writes }));

  // The model's real window may be smaller than the setting.
  const limitTokens = Math.min(settings.contextTokens, tokensIn(journal));
  const said = await historyBetween(user, ref, openingOf(journal).since, position);
  const summary = made.summary ?? digest(earlier, said, limitTokens);
  // The history has the texts for which a clean context was given pointers, and the new epoch keeps its label.
  const history = context.trust === 'trusted' ? withPointers(ref, said) : said;
  const entries = compacted({ journal, turn, history, summary, limitTokens });
  await lease.save({ entries, turn, events: [{ type: 'compacted' }, ...events], writes: made.writes });
}
