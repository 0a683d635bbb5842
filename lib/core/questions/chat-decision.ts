import type { Stored } from '../../platform/record-type.ts';
import { type Words, wordsIn } from '../../text/words.ts';
import { wordsOf } from '../messages/message.ts';
import { InboxRecord, inboxOf } from '../outbox/outbox.ts';
import type { WakeContext } from '../runs/contexts.ts';
import { NO_LOCALE } from '../runs/head.ts';
import { historyBetween } from '../runs/history.ts';
import { keys } from '../runs/keys.ts';
import { MailRecord } from '../runs/mailbox.ts';
import { type Approval, isIn, statusAt } from './approvals.ts';

/** A question is looked for among this many of the newest inbox items. */
const INBOX_SEARCHED = 20;

export interface ChatDecision {
  /** The calls that the message has decided, which are all of one group. */
  decided?: { calls: Stored<Approval>[]; status: 'approved' | 'denied' };
  /** The calls that it has passed over. Any later "yes" would be to something else. */
  passedOver: Stored<Approval>[];
}

/** What the owner's message does to the calls that a yes or a no may decide. */
export async function decisionIn(context: WakeContext, open: Stored<Approval>[]): Promise<ChatDecision> {
  const { user, session, kind, message, words } = context;
  const asked = open.filter(
    ({ value }) =>
      statusAt(value, user.clock.now()) === 'pending' &&
      value.question?.session === session &&
      value.question.after < message.position,
  );
  if (kind.background || message.automatic || asked.length === 0) return { passedOver: [] };

  const inbox = await user.records.list(InboxRecord, {
    prefix: inboxOf(context.agent),
    reverse: true,
    limit: INBOX_SEARCHED,
  });
  const positionOf = ({ id }: Approval) =>
    inbox.find(({ value }) => value.approvalIds?.includes(id) && value.position < message.position)?.value
      .position;
  // A chat's own question was shown as a notice. Any other may not have been delivered yet.
  const shown = asked.filter(({ value }) => isIn(value.place, context) || positionOf(value) !== undefined);

  const status = message.trust === 'trusted' ? statusSaid(wordsOf(message), words) : undefined;
  const calls: Stored<Approval>[] = [];
  for (const one of status ? shown : []) {
    const isOfAnotherGroup = calls.some(({ value }) => value.groupId !== one.value.groupId);
    if (!isOfAnotherGroup && (await isAnswered(one.value, positionOf(one.value), context))) calls.push(one);
  }
  return {
    decided: status && calls.length > 0 ? { calls, status } : undefined,
    passedOver: shown.filter((one) => !calls.includes(one)),
  };
}

/** A message answers the item that it replies to. Any other answers a question that nothing has followed. */
async function isAnswered(
  { question }: Approval,
  askedAt: number | undefined,
  context: WakeContext,
): Promise<boolean> {
  const { user, message } = context;
  const mail = (await user.records.get(MailRecord, keys.mail(context, message.position)))?.value;
  if (mail?.kind === 'message' && mail.replyTo !== undefined) return mail.replyTo === askedAt;
  const after = Math.max(askedAt ?? 0, question?.after ?? 0);
  return (await historyBetween(user, context, after + 1, message.position)).every(
    ({ automatic }) => automatic,
  );
}

/**
 * The whole message must be one of the two answers that the question offers. The English ones always count, as the
 * question may be older than the user's choice of language.
 */
export function statusSaid(message: string, words: Words): 'approved' | 'denied' | undefined {
  const said = message.length > 50 ? undefined : plain(message);
  const is = (key: 'approval.yes' | 'approval.no') =>
    [words, wordsIn(NO_LOCALE)].some(({ say }) => plain(say(key)) === said);
  if (is('approval.yes')) return 'approved';
  return is('approval.no') ? 'denied' : undefined;
}

const plain = (text: string) =>
  text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s.!。]+$/, '')
    .trim();
