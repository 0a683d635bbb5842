import { z } from 'zod';
import { post } from '../../core/outbox/outbox.ts';
import { putStop } from '../../core/runs/cancel.ts';
import { putJob } from '../../core/runs/job.ts';
import type { RunError } from '../../core/runs/run.ts';
import { leastTrusted } from '../../core/workspace/labels.ts';
import { ownedBy } from '../../core/workspace/owned-by.ts';
import { BOOKKEEPING } from '../../platform/record-policies.ts';
import { recordType } from '../../platform/record-type.ts';
import type { Card } from './card.ts';
import type { Ledger } from './ledger.ts';
import { type Ending, isEnding } from './status.ts';
import { withNews } from './waits.ts';

export const ReviewRecord = recordType(
  'review',
  z.object({ agent: z.string(), id: z.string(), failures: z.number() }),
  BOOKKEEPING,
);

export interface How {
  status: Ending;
  by: string;
  error?: RunError;
  /** Set if the task ended in the background, so that the owner has yet to be told. */
  report?: boolean;
}

/** The ending and its report are one transaction, so the report is neither lost nor made twice. */
export function end(ledger: Ledger, open: Card, { status, by, error, report }: How): Card {
  const card = ledger.change(
    stopWork(ledger, open),
    { status, error: error ?? null, blockedBy: [], news: [] },
    by,
  );

  const parent = card.parent === null ? undefined : ledger.peek(card.parent);
  const text = reportOf(card);
  if (parent && !isEnding(parent.status)) {
    const news = withNews(parent, `From your sub-agent (${card.id}): ${text}`);
    ledger.change(parent, { news, trust: leastTrusted([parent.trust, card.trust]) }, 'system');
  } else if (report && (status !== 'succeeded' || (card.result && !card.told))) {
    ledger.also(
      post(
        ledger.user,
        { ...card.origin.replyTo, kind: 'result', text, trust: card.trust, taskId: card.id },
        card.links,
      ),
    );
  }
  return card;
}

function reportOf({ title, status, result, error }: Card): string {
  if (status === 'succeeded')
    return `Finished "${title}"${result ? `:\n\n${result}` : ', with nothing to report.'}`;
  const outcome = status === 'failed' ? `Could not finish "${title}".` : `"${title}" was cancelled.`;
  return [error ? `${outcome} ${error.message}` : outcome, result && `What there is so far:\n\n${result}`]
    .filter(Boolean)
    .join('\n\n');
}

/** Hands the card's result to the reviewer. */
export function submit(ledger: Ledger, card: Card, by: string): Card {
  const { user, agent } = ledger;
  ledger.also(
    putJob(user, ReviewRecord, `${ownedBy(agent)}review/${card.id}`, { agent, id: card.id, failures: 0 }),
  );
  return ledger.change(card, { status: 'reviewing', blockedBy: [] }, by);
}

/** From this commit on, the card's run can use no tool. It is cancelled a moment later. */
export function stopWork(ledger: Ledger, card: Card): Card {
  if (!card.work || !card.assignee) return card;
  ledger.also(putStop(ledger.user, card.assignee, card.work.runId));
  return ledger.change(card, { work: null }, 'system');
}
