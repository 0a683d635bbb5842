import { isDeepStrictEqual } from 'node:util';
import { scrubStrings } from '../erasure/scrub-records.ts';
import { recordScrub } from '../runs/record-scrub.ts';
import { ApprovalRecord, approvalsOf } from './approvals.ts';

export const approvalScrub = recordScrub({
  kind: 'approval',
  type: ApprovalRecord,
  prefix: approvalsOf,
  quotes: true,
  identify: ({ id, tool }) => ({ where: id, title: tool }),
  sessionOf: ({ errand }) => errand.replyTo.session,
  scrub(approval, scrub) {
    // A call with its arguments changed is not the one that was asked for.
    if (!isDeepStrictEqual(scrubStrings(approval.input, scrub), approval.input)) return undefined;
    return {
      ...approval,
      reason: scrub(approval.reason),
      request: scrub(approval.request),
      diff: approval.diff && scrub(approval.diff),
      result: approval.result && scrub(approval.result),
    };
  },
});
