import { isDeepStrictEqual } from 'node:util';
import type { ListedForget } from '../../platform/record-policies.ts';
import { scrubStrings } from '../../text/forgotten.ts';
import type { Approval } from './approvals.ts';

export const forgetApproval = (prefix: (agent: string) => string): ListedForget<Approval> => ({
  kind: 'approval',
  prefix,
  quotes: true,
  identify: ({ id, tool }) => ({ where: id, title: tool }),
  sessionOf: ({ origin }) => origin.replyTo.session,
  scrub(approval, scrub) {
    // A call with its arguments changed is not the one that was asked for.
    if (!isDeepStrictEqual(scrubStrings(approval.input, scrub), approval.input)) return undefined;
    return {
      ...approval,
      summary: approval.summary && scrub(approval.summary),
      reason: scrub(approval.reason),
      offers: approval.offers?.map((offer) => ({ ...offer, label: scrub(offer.label) })),
      request: scrub(approval.request),
      diff: approval.diff && scrub(approval.diff),
      result: approval.result && scrub(approval.result),
    };
  },
});
