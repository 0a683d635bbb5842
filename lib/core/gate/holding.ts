import { timeOrderedId } from '../../platform/ids.ts';
import type { Stored } from '../../platform/record-type.ts';
import { shortened } from '../../text/text.ts';
import { whileFree } from '../accounts/agents.ts';
import { wordsOf } from '../messages/message.ts';
import {
  APPROVAL_MS,
  type Approval,
  close,
  groupIdOf,
  isIn,
  isLive,
  openApprovals,
  putOpen,
  statusAt,
} from '../questions/approvals.ts';
import { PENDING } from '../questions/call-outcome.ts';
import { isSameCall, refusalOfRepeat, settledLike } from '../questions/repeats.ts';
import { callInWords } from '../runs/call-in-words.ts';
import { type CheckedCall, type Need, refusal, type ToolContext, type ToolResult } from '../runs/tool.ts';
import { isAutomatic } from '../runs/transcript.ts';
import { diffOf, fingerprintOf } from './diffs.ts';
import { offersFor } from './offers.ts';
import { waiverOffers } from './waiver-offer.ts';

const MAX_OPEN = 50;
const REQUEST_CHARS = 2000;

export interface Hold extends Pick<Approval, 'reason' | 'confirms' | 'byChat'> {
  needs: Need[];
  /** Why the call is held, for the model. `reason` says it for the owner. */
  explanation: string;
  /** The approval may offer a standing permission. */
  grantable: boolean;
}

const ADVICE =
  'They will be asked, and if they agree it is made for you. Do not try it again, or another way.';
const ASKED_ALREADY = 'They have been asked about this very call already, and were not asked again.';
const MADE_ALREADY = 'An identical call has been made already, and the owner is told so.';

/** Returns the result that stands in for a call until the owner decides. One call has one open approval. */
export async function holdForOwner(call: CheckedCall, context: ToolContext, hold: Hold): Promise<ToolResult> {
  const { user, agent, origin } = context;
  const [open, settled, free] = await Promise.all([
    openApprovals(user, origin.replyTo.agent),
    settledLike(call, context),
    whileFree(user, origin.replyTo.agent),
  ]);
  const identical = open.filter(({ value }) => isSameCall(value, call, agent));
  const decided = identical.find(
    ({ value }) => value.status === 'approved' || (value.status === 'denied' && isIn(value.place, context)),
  );
  if (decided)
    return refusal(`The owner has ${decided.value.status} this call already. It was not made again.`);

  const waiting = identical.find(({ value }) => statusAt(value, user.clock.now()) === 'pending');
  // An approval never comes to stand for other changes than those that it showed.
  const same = waiting?.value.fingerprint === fingerprintOf(hold.needs) ? waiting : undefined;
  if (same && !isAskedAnew(same, hold, context))
    return refusal(`${PENDING}\n${hold.explanation}\n${ASKED_ALREADY}`);
  const repeat = refusalOfRepeat(settled, context);
  if (repeat) return repeat;
  if (!waiting && open.filter(({ value }) => isLive(value)).length >= MAX_OPEN)
    return refusal(
      `${hold.explanation}\nThe call was not made. ${MAX_OPEN} others are waiting for the owner already.`,
    );

  const madeAt = settled.find(({ outcome }) => outcome === 'done')?.settledBy?.at;
  const drafted = await draftApproval(call, context, hold, madeAt);
  const outdated = waiting && !same ? close(waiting, { status: 'expired' }) : [];
  return {
    ...refusal([PENDING, hold.explanation, ADVICE, ...(madeAt ? [MADE_ALREADY] : [])].join('\n')),
    writes: [free, ...outdated, putOpen({ ...drafted, id: same?.value.id ?? drafted.id }, same)],
  };
}

/** The owner has come back to a call that a yes could decide, and the question has lapsed. It is put again. */
function isAskedAnew({ value }: Stored<Approval>, { byChat }: Hold, context: ToolContext): boolean {
  const isOwnersTurn = !context.kind.background && !isAutomatic(context.journal, context.runId);
  return byChat && value.byChat && !value.awaited && isOwnersTurn && value.runId !== context.runId;
}

async function draftApproval(
  call: CheckedCall,
  context: ToolContext,
  { reason, grantable, needs, confirms, byChat }: Hold,
  madeAt: number | undefined,
): Promise<Approval> {
  const { tool, input, saved } = call;
  const { user, agent, session, origin, runId, trust } = context;
  const summary = await callInWords({ tool, input }, needs, context);
  const createdAt = user.clock.now();
  const path = needs.find(({ change }) => change)?.change?.path;
  return {
    id: timeOrderedId(createdAt),
    status: 'pending',
    tool: tool.name,
    input,
    summary: summary.text,
    madeBefore: madeAt,
    groupId: groupIdOf(runId),
    path,
    saw: path === undefined ? undefined : context.seen(path),
    reason,
    offers: grantable ? await offersFor(call, needs, context) : await waiverOffers(call, needs, context),
    diff: await diffOf(user, needs),
    fingerprint: fingerprintOf(needs),
    inner: needs[0]?.inner,
    saved,
    confirms,
    byChat,
    request: shortened(requestIn(context), REQUEST_CHARS),
    trust: summary.trust === 'untrusted' || needs.some(({ tainted }) => tainted) ? 'untrusted' : trust,
    runId,
    origin,
    place: { agent, session },
    awaited: context.kind.resumes ?? false,
    question: null,
    result: null,
    createdAt,
    expiresAt: createdAt + APPROVAL_MS,
  };
}

/** The latest message that has words. A turn that goes on after an approval has none of its own. */
function requestIn({ journal }: ToolContext): string {
  const entry = journal.findLast((one) => one.kind === 'message' && !one.message.automatic);
  return entry?.kind === 'message' ? wordsOf(entry.message) : '';
}
