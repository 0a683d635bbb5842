import type { Scrub } from '../../../platform/record-policies.ts';
import { isInName } from '../../../text/phrase.ts';
import type { MessageOutcome } from '../../runs/message-outcome.ts';
import { type Notice, paramsLeft } from '../../runs/notice.ts';
import { receiptsLeft } from '../../runs/receipts.ts';
import type { Order } from './order.ts';

/** Returns a function that gives what is left of a message's outcome. A receipt that names what is forgotten goes. */
export function outcomeScrubber(order: Order, scrub: Scrub): (outcome: MessageOutcome) => MessageOutcome {
  const hasPhrase = order.phrase === undefined ? () => false : isInName(order.phrase);
  const isForgotten = (text: string) =>
    hasPhrase(text) ||
    text === order.path ||
    (order.session !== undefined && text.startsWith(`session:${order.session}/`));
  return (outcome) => ({
    ...outcome,
    notices: outcome.notices?.map((notice) => scrubbedNotice(notice, scrub)),
    receipts: outcome.receipts && receiptsLeft(outcome.receipts, isForgotten),
  });
}

export function scrubbedNotice(notice: Notice, scrub: (text: string) => string): Notice {
  const message = scrub(notice.message);
  return {
    ...notice,
    message,
    ...paramsLeft(notice.params, { before: notice.message, after: message }, scrub),
  };
}
