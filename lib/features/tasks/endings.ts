import { z } from 'zod';
import { wordsFor } from '../../core/accounts/profile.ts';
import { post } from '../../core/outbox/outbox.ts';
import { putStop } from '../../core/runs/cancel.ts';
import { putJob } from '../../core/runs/job.ts';
import type { RunError } from '../../core/runs/run.ts';
import type { Trust } from '../../core/workspace/labels.ts';
import { ownedBy } from '../../core/workspace/owned-by.ts';
import { BOOKKEEPING } from '../../platform/record-policies.ts';
import { recordType } from '../../platform/record-type.ts';
import type { MessageKey } from '../../text/catalogues/index.ts';
import type { Params } from '../../text/words.ts';
import type { Card } from './card.ts';
import type { Ledger } from './ledger.ts';
import { type Ending, isEnding } from './status.ts';
import { withNews } from './waits.ts';
import { reportOf } from './wording.ts';

export const ReviewRecord = recordType(
  'review',
  z.object({ agent: z.string(), id: z.string(), failures: z.number() }),
  BOOKKEEPING,
);

/** Why code has ended a task. The owner reads the message. */
export async function errorOf(
  { user }: Ledger,
  code: CodeOf<MessageKey>,
  params?: Params,
): Promise<RunError> {
  return { code, message: (await wordsFor(user)).say(`task.error.${code}`, params) };
}
type CodeOf<Key> = Key extends `task.error.${infer Code}` ? Code : never;

export interface How {
  status: Ending;
  by: string;
  error?: RunError;
  /** The label of the error's message, if that quotes anything. */
  written?: Trust;
  /** Set if the task ended in the background, so that the owner has yet to be told. */
  report?: boolean;
}

/** The ending and its report are one transaction, so the report is neither lost nor made twice. */
export async function end(ledger: Ledger, open: Card, how: How): Promise<Card> {
  const { status, by, error = null, written, report } = how;
  const card = ledger.change(stopWork(ledger, open), { status, error, blockedBy: [], news: [] }, by, written);

  const parent = card.parent === null ? undefined : ledger.peek(card.parent);
  if (parent && !isEnding(parent.status)) {
    const { text } = reportOf(card, await wordsFor(ledger.user));
    const news = withNews(parent, `From your sub-agent (${card.id}): ${text}`);
    ledger.change(parent, { news }, 'system', card.trust);
  } else if (report && (status !== 'succeeded' || (card.result && !card.told))) {
    const worded = reportOf(card, await wordsFor(ledger.user));
    const about = { ...card.origin.replyTo, taskId: card.id, askedIn: card.createdBy ?? undefined };
    ledger.also(post(ledger.user, { ...about, ...worded, kind: 'result' }, card.links));
  }
  return card;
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
