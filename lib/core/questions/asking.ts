import type { RecordType, Stored } from '../../platform/record-type.ts';
import { post, postNotice } from '../outbox/outbox.ts';
import type { Behaviour } from '../runs/behaviour.ts';
import type { Contribution, EndContext } from '../runs/contexts.ts';
import { fold } from '../runs/fold.ts';
import { resumeSession } from '../runs/resume.ts';
import { inertIfUntrusted, leastTrusted } from '../workspace/labels.ts';
import { type Approval, ApprovalRecord, isIn, openApprovals, putOpen } from './approvals.ts';
import { PENDING } from './call-outcome.ts';
import { expireApproval } from './expiry.ts';
import { pendingFromNow } from './question.ts';
import { reportOn, withOutcomeKept } from './receipts.ts';
import { refuseIfRepeated } from './repeats.ts';
import { takeUpDecisions } from './resuming.ts';
import { StreaksRecord } from './track-record.ts';
import { isDecidedByChat, questionAbout } from './wording.ts';

/** Whether a call may have been held in this epoch. A compaction may have taken its result out of the journal. */
const mayHaveHeld = fold(
  false,
  (found, entry) =>
    found ||
    (entry.kind === 'result' && entry.content.startsWith(PENDING)) ||
    (entry.kind === 'opening' && Boolean(entry.recap)),
);

/** Asks the owner about held calls, takes their answer, and makes the calls that they approve. */
export const approvalsPart: Behaviour<Stored<Approval>[]> & { records: RecordType[] } = {
  name: 'approvals',
  due: [expireApproval],
  records: [ApprovalRecord, StreaksRecord],

  load: ({ user, origin }) => openApprovals(user, origin.replyTo.agent),
  onWake: takeUpDecisions,
  beforeTool: refuseIfRepeated,
  afterTool: (_, result, context) => withOutcomeKept(result, context),

  async afterRun(context) {
    const { user, origin, runId, journal, outcome, approvedCalls } = context;
    if (!mayHaveHeld(journal) && approvedCalls.length === 0 && outcome.status !== 'failed') return undefined;

    const open = await openApprovals(user, origin.replyTo.agent);
    const report = await reportOn(context);
    const held = open.filter(({ value }) => value.runId === runId && value.status === 'pending');
    const { notices, writes = [] } = held.length > 0 ? await ask(held, context) : {};
    return { notices, writes: [...report, ...writes, ...(await resumeForRest(open, context))] };
  },

  onAbandon: ({ user, origin, runId, words, approvedCalls }) =>
    approvedCalls.length > 0
      ? [
          postNotice(
            user,
            { ...origin.replyTo, runId, trust: 'trusted' },
            words.notice('approved_call_interrupted'),
          ),
        ]
      : [],
};

/** Puts the calls that a turn held to the owner, as one question. */
async function ask(
  held: Stored<Approval>[],
  { user, origin, kind, runId, words }: EndContext,
): Promise<Pick<Contribution, 'notices' | 'writes'>> {
  const calls = held.map(({ value }) => value);
  const text = questionAbout(calls, words);
  const trust = leastTrusted(calls.map((call) => call.trust));
  const about = {
    ...origin.replyTo,
    runId,
    approvalIds: calls.map(({ id }) => id),
    wanted: !kind.background,
  };
  const question = isDecidedByChat(calls, words) && (await pendingFromNow(user, origin.replyTo));
  const notice = {
    code: 'approval_needed',
    message: inertIfUntrusted(text, trust),
    params: { groupId: calls[0]?.groupId ?? '', count: calls.length },
  };
  return {
    notices: kind.background ? [] : [notice],
    writes: [
      ...(question ? held.map((one) => putOpen({ ...one.value, question }, one)) : []),
      post(user, { ...about, kind: 'approval', text, trust }),
    ],
  };
}

/** A group may have more approved calls than one turn takes up. */
async function resumeForRest(open: Stored<Approval>[], context: EndContext) {
  const left = open.find(
    ({ value }) => value.status === 'approved' && !value.awaited && isIn(value.place, context),
  )?.value;
  return left && context.approvedCalls.length > 0 ? resumeSession(context.user, left.place, left.origin) : [];
}
