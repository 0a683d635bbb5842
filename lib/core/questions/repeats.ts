import { isDeepStrictEqual } from 'node:util';
import { DAY } from '../../platform/clock.ts';
import { type CheckedCall, refusal, type ToolContext, type ToolResult } from '../runs/tool.ts';
import { isAutomatic } from '../runs/transcript.ts';
import { type Approval, CALL_PREFIX, isIn } from './approvals.ts';
import { newestClosed } from './find-approvals.ts';

/** A call is compared with this many of the newest closed approvals, if they were settled within a day. */
const CLOSED_SEARCHED = 50;
const REMEMBERED_MS = DAY;

export function isSameCall(approval: Approval, { tool, input }: CheckedCall, agent: string): boolean {
  // The stored input has been through JSON, which leaves out what is undefined.
  return (
    approval.place.agent === agent &&
    approval.tool === tool.name &&
    isDeepStrictEqual(approval.input, JSON.parse(JSON.stringify(input ?? null)))
  );
}

/** The identical calls that the owner has lately denied, or approved and had made. A failed one may be tried again. */
export async function settledLike(
  call: CheckedCall,
  { user, agent, origin }: ToolContext,
): Promise<Approval[]> {
  const closed = await newestClosed(user, origin.replyTo.agent, CLOSED_SEARCHED);
  return closed
    .map(({ value }) => value)
    .filter(
      (one) =>
        one.settledBy !== undefined &&
        user.clock.now() - one.settledBy.at < REMEMBERED_MS &&
        (one.status === 'denied' || one.outcome === 'done' || one.outcome === 'unknown') &&
        isSameCall(one, call, agent),
    );
}

/**
 * Refuses a call that repeats a settled one when the owner cannot have asked for it anew: in the turn that took up the
 * decision, or in a later one that has no words of theirs.
 */
export function refusalOfRepeat(settled: Approval[], context: ToolContext): ToolResult | undefined {
  const repeated = settled.find(
    ({ settledBy, place, saved, status }) =>
      // A command that was held half-way may have to be run again, with what its approval has let it do.
      (saved === undefined || status === 'denied') &&
      (settledBy?.runId === context.runId ||
        (isAutomatic(context.journal, context.runId) && isIn(place, context))),
  );
  if (!repeated) return undefined;
  return refusal(
    repeated.status === 'denied'
      ? 'Not made: the user has denied this very call.'
      : 'Not made again: this very call has been approved and made already.',
  );
}

/** Stops a repeat that the gate has let through, as it does once an approval has left a standing permission. */
export async function refuseIfRepeated(
  call: CheckedCall,
  context: ToolContext,
): Promise<ToolResult | undefined> {
  if (context.approved || call.tool.effect === 'read' || !mayFollowApproval(context)) return undefined;
  return refusalOfRepeat(await settledLike(call, context), context);
}

/** Spares most turns the read. A compaction may have taken the approved calls out of the journal. */
function mayFollowApproval({ journal }: ToolContext): boolean {
  return journal.some(
    (entry) =>
      (entry.kind === 'result' && entry.callId.startsWith(CALL_PREFIX)) ||
      (entry.kind === 'opening' && Boolean(entry.recap)),
  );
}
