import { isDeepStrictEqual } from 'node:util';
import { timeOrderedId } from '../../platform/ids.ts';
import { shortened } from '../../text/text.ts';
import { whileFree } from '../accounts/agents.ts';
import {
  APPROVAL_MS,
  type Approval,
  groupIdOf,
  openApprovals,
  PENDING,
  putOpen,
} from '../questions/approvals.ts';
import { callInWords } from '../runs/call-in-words.ts';
import { type CheckedCall, type Need, refusal, type ToolContext, type ToolResult } from '../runs/tool.ts';
import { lastRequestIn } from '../runs/transcript.ts';
import { diffOf, fingerprintOf } from './diffs.ts';
import { offersFor } from './offers.ts';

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

/**
 * Returns the result that stands in for a call until the owner decides. Making the same call again asks again, and
 * makes no second approval.
 */
export async function holdForOwner(
  call: CheckedCall,
  context: ToolContext,
  { reason, explanation, grantable, needs, confirms, byChat }: Hold,
): Promise<ToolResult> {
  const { tool, input, saved } = call;
  const { user, agent, session, origin, runId, trust } = context;
  const [open, free] = await Promise.all([
    openApprovals(user, origin.replyTo.agent),
    whileFree(user, origin.replyTo.agent),
  ]);
  const same = open.find(
    ({ value }) =>
      value.place.agent === agent && value.tool === tool.name && isDeepStrictEqual(value.input, input),
  );
  if (same && same.value.status !== 'pending')
    return refusal(`The owner has ${same.value.status} this call already. It was not made again.`);
  if (!same && open.length >= MAX_OPEN)
    return refusal(
      `${explanation}\nThe call was not made. ${MAX_OPEN} others are waiting for the owner already.`,
    );

  const summary = await callInWords({ tool, input }, needs, context);
  const createdAt = user.clock.now();
  const path = needs.find(({ change }) => change)?.change?.path;
  const approval: Approval = {
    id: same?.value.id ?? timeOrderedId(createdAt),
    status: 'pending',
    tool: tool.name,
    input,
    summary: summary.text,
    groupId: groupIdOf(runId),
    path,
    saw: path === undefined ? undefined : context.seen(path),
    reason,
    offers: grantable ? await offersFor(call, needs, context) : [],
    diff: await diffOf(user, needs),
    fingerprint: fingerprintOf(needs),
    inner: needs[0]?.inner,
    saved,
    confirms,
    byChat,
    request: shortened(lastRequestIn(context.journal), REQUEST_CHARS),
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
  return { ...refusal(`${PENDING}\n${explanation}\n${ADVICE}`), writes: [free, putOpen(approval, same)] };
}
