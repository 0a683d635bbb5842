import { post } from '../inbox/parcels.ts';
import { put, type Stored, type Write } from '../platform/record-type.ts';
import { saidBetween } from '../runs/epochs.ts';
import type { ApprovedCall, Contribution, Feature, WakeContext } from '../runs/feature.ts';
import { fold } from '../runs/fold.ts';
import { notes } from '../runs/notes.ts';
import { lastPosition } from '../runs/sessions.ts';
import { inert } from '../runs/urls.ts';
import { leastTrusted } from '../workspace/labels.ts';
import { shortened } from '../workspace/text.ts';
import {
  type Approval,
  ApprovalRecord,
  approvalBehind,
  CALL_PREFIX,
  close,
  deciding,
  expireApproval,
  openApprovals,
  putOpen,
} from './approvals.ts';
import { approvalScrub } from './forget-approvals.ts';
import { PENDING } from './holding.ts';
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

/** A compaction may have taken the held call out of the journal. */
const mayHaveHeld = fold(
  false,
  (found, entry) =>
    found ||
    (entry.kind === 'result' && entry.content.startsWith(PENDING)) ||
    (entry.kind === 'opening' && Boolean(entry.recap)),
);

/** Asks the owner about held calls, takes their answer, and makes the calls that they approve. */
export const approvals: Feature = {
  name: 'approvals',
  due: [expireApproval],

  async onWake(context) {
    const open = await openApprovals(context.user, context.errand.replyTo.agent);
    const all = context.steering ? [] : await Promise.all(open.map((one) => actOn(one, context)));
    const acted = all.filter((one) => one !== undefined).slice(0, MAX_ASKED_AT_ONCE);
    return {
      notes: acted.flatMap((one) => one.notes ?? []),
      approvedCalls: acted.flatMap(({ approvedCalls }) => approvedCalls ?? []),
      writes: acted.flatMap(({ writes }) => writes ?? []),
    };
  },

  async afterTool({ tool }, result, context) {
    const { user, errand, kind, runId } = context;
    const stored = context.approved ? await approvalBehind(context) : undefined;
    if (!stored) return undefined;
    const approval = stored.value;
    const isUnknown = result.content === notes.outcomeUnknown;
    const outcome = isUnknown ? NOT_REPEATED : shortened(result.content, INPUT_CHARS);
    const heading = result.isError ? 'This could not be done' : 'Done, as you approved';
    const text = `${isUnknown ? 'This was interrupted' : heading}: ${describe(approval)}\n${outcome}`;
    const trust = leastTrusted([approval.trust, result.trust ?? tool.output]);
    const told =
      kind.background && !kind.resumes
        ? [post(user, { ...errand.replyTo, kind: 'result', text, trust, runId, wanted: true })]
        : [];
    return {
      ...result,
      writes: [
        ...(result.writes ?? []),
        put(ApprovalRecord, stored.key, { ...approval, result: outcome }),
        ...told,
      ],
    };
  },

  async afterRun({ user, errand, kind, runId, journal }) {
    const open = mayHaveHeld(journal) ? await openApprovals(user, errand.replyTo.agent) : [];
    const held = open.filter(({ value }) => value.runId === runId && value.status === 'pending');
    if (held.length === 0) return undefined;
    const asked = held.slice(0, MAX_ASKED_AT_ONCE);
    const askedAfter = await lastPosition(user, errand.replyTo);
    const text = question(
      asked.map(({ value }) => value),
      held.length - asked.length,
    );
    const trust = leastTrusted(asked.map(({ value }) => value.trust));
    return {
      notices: kind.background
        ? []
        : [{ code: 'approval_needed', message: trust === 'trusted' ? text : inert(text, new Set()) }],
      writes: [
        ...asked.map((one) =>
          putOpen(
            { ...one.value, askedAfter: asked.every(({ value }) => value.byChat) ? askedAfter : null },
            one,
          ),
        ),
        post(user, {
          ...errand.replyTo,
          kind: 'approval',
          text,
          trust,
          runId,
          approvalIds: asked.map(({ value }) => value.id),
          wanted: !kind.background,
        }),
      ],
    };
  },

  scrubs: [approvalScrub],
};

function question(asked: Approval[], others: number): string {
  return [
    ON_HOLD,
    ...asked.map((approval) => `- ${describe(approval)}`),
    ...new Set(asked.map(({ reason }) => reason)),
    `${asked.every(({ byChat }) => byChat) ? 'Say yes to go ahead, or no to leave it.' : 'Decide in the app, or with `wakeful approvals`.'}${others > 0 ? ` ${others} more are among your approvals.` : ''}`,
  ].join('\n');
}

async function actOn(open: Stored<Approval>, context: WakeContext): Promise<Contribution | undefined> {
  const { user, agent, session, text, position } = context;
  const { status, place, errand, askedAfter, expiresAt } = open.value;
  const isHere = place.agent === agent && place.session === session;
  if (status === 'expired') return undefined;
  if (status !== 'pending') return isHere ? carryOut(open, status) : undefined;
  if (
    errand.replyTo.session !== session ||
    askedAfter === null ||
    position <= askedAfter ||
    expiresAt <= user.clock.now()
  )
    return undefined;

  const since = await saidBetween(user, context, askedAfter + 1, position);
  // A chat's own question was shown as a notice. Any other may not have been delivered yet.
  const asked = since.findIndex(
    ({ unasked, runId, text }) => unasked && runId === open.value.runId && text.startsWith(ON_HOLD),
  );
  if (asked < 0 && !isHere) return undefined;
  const answer = asked === since.length - 1 && context.textTrust === 'trusted' ? yesOrNo(text) : undefined;
  // Any later "yes" would be to something else.
  if (answer === undefined) return { writes: [putOpen({ ...open.value, askedAfter: null }, open)] };
  const decision = answer ? 'approved' : 'denied';
  if (isHere) return carryOut(open, decision);
  const note = `This message has ${decision} a call that a background run was waiting on. That is being seen to.`;
  return { notes: [{ text: note, trust: 'trusted' }], writes: deciding(user, open, decision) };
}

function carryOut(open: Stored<Approval>, status: Approval['status']): Contribution {
  const { id, tool, input, saw, trust } = open.value;
  const writes: Write[] = close(open, { status });
  const note = { text: `The owner has ${status} the call: ${describe(open.value)}`, trust };
  const approvedCalls: ApprovedCall[] =
    status === 'approved' ? [{ id: CALL_PREFIX + id, tool, input, saw }] : [];
  return { notes: [note], approvedCalls, writes };
}
