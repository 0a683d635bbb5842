import { put, type RecordType, type Stored, type Write } from '../../platform/record-type.ts';
import { shortened } from '../../text/text.ts';
import { inert } from '../../text/urls.ts';
import { wordsOf } from '../messages/message.ts';
import { post } from '../outbox/outbox.ts';
import type { Behaviour } from '../runs/behaviour.ts';
import type { ApprovedCall, Contribution, WakeContext } from '../runs/contexts.ts';
import { fold } from '../runs/fold.ts';
import { historyBetween } from '../runs/history.ts';
import { notes } from '../runs/notes.ts';
import { leastTrusted } from '../workspace/labels.ts';
import {
  type Approval,
  ApprovalRecord,
  approvalBehind,
  CALL_PREFIX,
  close,
  expireApproval,
  openApprovals,
  PENDING,
  putOpen,
} from './approvals.ts';
import { deciding } from './deciding.ts';
import { answerIn, follows, pendingFromNow } from './question.ts';
import { StreaksRecord } from './track-record.ts';
import { yesOrNo } from './yes-or-no.ts';

/** One question covers this many calls. Each takes a few writes to answer, in one transaction. */
const MAX_ASKED_AT_ONCE = 10;
const INPUT_CHARS = 500;
const ON_HOLD = 'This is on hold until you answer:';
const NOT_REPEATED = 'It may or may not have taken effect, and was not tried again.';

function describe(approval: Approval): string {
  const { tool, input } = approval.inner ?? approval;
  return `${tool} ${shortened(JSON.stringify(input), INPUT_CHARS)}`;
}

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

  async onWake(context, open) {
    const all = context.message.steering ? [] : await Promise.all(open.map((one) => actOn(one, context)));
    const acted = all.filter((one) => one !== undefined).slice(0, MAX_ASKED_AT_ONCE);
    return {
      notes: acted.flatMap((one) => one.notes ?? []),
      approvedCalls: acted.flatMap(({ approvedCalls }) => approvedCalls ?? []),
      writes: acted.flatMap(({ writes }) => writes ?? []),
    };
  },

  async afterTool({ tool }, result, context) {
    const { user, origin, kind, runId } = context;
    const stored = context.approved ? await approvalBehind(context) : undefined;
    if (!stored) return undefined;

    const approval = stored.value;
    const isUnknown = result.content === notes.outcomeUnknown;
    const outcome = isUnknown ? NOT_REPEATED : shortened(result.content, INPUT_CHARS);
    const heading = result.isError ? 'This could not be done' : 'Done, as you approved';
    const text = `${isUnknown ? 'This was interrupted' : heading}: ${describe(approval)}\n${outcome}`;
    const trust = leastTrusted([approval.trust, result.trust ?? tool.output]);
    const reports =
      kind.background && !kind.resumes
        ? [post(user, { ...origin.replyTo, kind: 'result', text, trust, runId, wanted: true })]
        : [];
    return {
      ...result,
      writes: [
        ...(result.writes ?? []),
        put(ApprovalRecord, stored.key, { ...approval, result: outcome }),
        ...reports,
      ],
    };
  },

  async afterRun({ user, origin, kind, runId, journal }) {
    const open = mayHaveHeld(journal) ? await openApprovals(user, origin.replyTo.agent) : [];
    const held = open.filter(({ value }) => value.runId === runId && value.status === 'pending');
    if (held.length === 0) return undefined;

    const asked = held.slice(0, MAX_ASKED_AT_ONCE);
    const text = wording(
      asked.map(({ value }) => value),
      held.length - asked.length,
    );
    const trust = leastTrusted(asked.map(({ value }) => value.trust));
    const approvalIds = asked.map(({ value }) => value.id);
    const message = { ...origin.replyTo, text, trust, runId, approvalIds, wanted: !kind.background };
    const question = await pendingFromNow(user, origin.replyTo);
    const byChat = asked.every(({ value }) => value.byChat);
    return {
      notices: kind.background
        ? []
        : [{ code: 'approval_needed', message: trust === 'trusted' ? text : inert(text, new Set()) }],
      writes: [
        ...asked.map((one) => putOpen({ ...one.value, question: byChat ? question : null }, one)),
        post(user, { ...message, kind: 'approval' }),
      ],
    };
  },
};

function wording(asked: Approval[], others: number): string {
  return [
    ON_HOLD,
    ...asked.map((approval) => `- ${describe(approval)}`),
    ...new Set(asked.map(({ reason }) => reason)),
    `${asked.every(({ byChat }) => byChat) ? 'Say yes to go ahead, or no to leave it.' : 'Decide in the app, or with `wakeful approvals`.'}${others > 0 ? ` ${others} more are among your approvals.` : ''}`,
  ].join('\n');
}

async function actOn(open: Stored<Approval>, context: WakeContext): Promise<Contribution | undefined> {
  const { user, agent, session, message } = context;
  const { status, place, question, expiresAt } = open.value;
  const isHere = place.agent === agent && place.session === session;
  if (status === 'expired') return undefined;
  if (status !== 'pending') return isHere ? carryOut(open, status) : undefined;
  if (!question || !follows(question, context) || expiresAt <= user.clock.now()) return undefined;

  const since = await historyBetween(user, context, question.after + 1, message.position);
  // A chat's own question was shown as a notice. Any other may not have been delivered yet.
  const asked = since.findIndex(
    (one) => one.unasked && one.runId === open.value.runId && wordsOf(one).startsWith(ON_HOLD),
  );
  if (asked < 0 && !isHere) return undefined;

  const answer = asked === since.length - 1 ? yesOrNo(answerIn(context) ?? '') : undefined;
  // Any later "yes" would be to something else.
  if (answer === undefined) return { writes: [putOpen({ ...open.value, question: null }, open)] };

  const decision = answer ? 'approved' : 'denied';
  if (isHere) return carryOut(open, decision);
  const note = `This message has ${decision} a call that a background run was waiting on. That is being seen to.`;
  return { notes: [{ text: note, trust: 'trusted' }], writes: await deciding(user, [open], decision) };
}

function carryOut(open: Stored<Approval>, status: Approval['status']): Contribution {
  const { id, tool, input, saw, trust } = open.value;
  const writes: Write[] = close(open, { status });
  const note = { text: `The owner has ${status} the call: ${describe(open.value)}`, trust };
  const approvedCalls: ApprovedCall[] =
    status === 'approved' ? [{ id: CALL_PREFIX + id, tool, input, saw }] : [];
  return { notes: [note], approvedCalls, writes };
}
