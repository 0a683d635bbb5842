import { isDeepStrictEqual } from 'node:util';
import { whileFree } from '../accounts/agents.ts';
import { timeOrderedId } from '../platform/ids.ts';
import type { CheckedCall } from '../runs/feature.ts';
import { refusal, type ToolContext, type ToolResult } from '../runs/tool.ts';
import { APPROVAL_MS, type Approval, openApprovals, putOpen } from './approvals.ts';

const MAX_OPEN = 50;

/** Starts the result of a call that waits for the owner. */
export const PENDING = 'Pending: this call was not made, and waits for the owner.';

const ADVICE =
  'They will be asked, and if they agree it is made for you. Do not try it again, or another way.';

/** Stands in for a call until the owner decides. Making the same call again asks again, and makes no second approval. */
export async function holdForOwner(
  { tool, input }: CheckedCall,
  context: ToolContext,
  reason: string,
  path?: string,
): Promise<ToolResult> {
  const { user, agent, session, errand, runId, trust } = context;
  const [open, free] = await Promise.all([
    openApprovals(user, errand.replyTo.agent),
    whileFree(user, errand.replyTo.agent),
  ]);
  const same = open.find(
    ({ value }) =>
      value.place.agent === agent && value.tool === tool.name && isDeepStrictEqual(value.input, input),
  );
  if (same && same.value.status !== 'pending')
    return refusal(`The owner has ${same.value.status} this call already. It was not made again.`);
  if (!same && open.length >= MAX_OPEN)
    return refusal(`${reason}\nThe call was not made. ${MAX_OPEN} others are waiting for the owner already.`);

  const createdAt = user.clock.now();
  const approval: Approval = {
    id: same?.value.id ?? timeOrderedId(createdAt),
    status: 'pending',
    tool: tool.name,
    input,
    path,
    saw: path === undefined ? undefined : context.seen(path),
    reason,
    trust,
    runId,
    errand,
    place: { agent, session },
    awaited: context.kind.resumes ?? false,
    askedAfter: null,
    result: null,
    createdAt,
    expiresAt: createdAt + APPROVAL_MS,
  };
  return { ...refusal(`${PENDING}\n${reason}\n${ADVICE}`), writes: [free, putOpen(approval, same)] };
}
