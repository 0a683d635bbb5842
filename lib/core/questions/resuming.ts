import type { Stored } from '../../platform/record-type.ts';
import type { Contribution, WakeContext } from '../runs/contexts.ts';
import { type Approval, CALL_PREFIX, close, isIn, putOpen } from './approvals.ts';
import { decisionIn } from './chat-decision.ts';
import { deciding } from './deciding.ts';
import { notesOnDecisions, SEEN_TO } from './model-notes.ts';

/** A turn takes up this many decided calls. Each costs two writes in the transaction that begins it. */
const MAX_IN_A_TURN = 25;

/** Gives a turn the calls that have been approved for its session, and tells the model what became of the others. */
export async function takeUpDecisions(
  context: WakeContext,
  open: Stored<Approval>[],
): Promise<Contribution | undefined> {
  const { user, message } = context;
  if (message.steering || open.length === 0) return undefined;

  const { decided, passedOver } = await decisionIn(context, open);
  const elsewhere = decided?.calls.some(({ value }) => !isIn(value.place, context)) ? decided : undefined;
  const justNow: Stored<Approval>[] =
    decided && !elsewhere
      ? decided.calls.map((one) => ({ ...one, value: { ...one.value, status: decided.status } }))
      : [];
  const earlier = open.filter(({ value }) => isNewsFor(context, value));
  const isApproved = ({ value }: Stored<Approval>) => value.status === 'approved';
  const taken = [
    ...justNow,
    ...earlier.filter(isApproved),
    ...earlier.filter((one) => !isApproved(one)),
  ].slice(0, MAX_IN_A_TURN);

  // A message that merely comes after a denial may well be the owner's change of mind.
  const settledBy = (one: Stored<Approval>) =>
    isApproved(one) || justNow.includes(one) || message.automatic || one.value.awaited
      ? { runId: message.id, at: user.clock.now() }
      : undefined;
  const values = (some: Stored<Approval>[]) => some.map(({ value }) => value);
  return {
    notes: [
      ...(await notesOnDecisions(context, values(taken), values(open))),
      ...(elsewhere ? [SEEN_TO[elsewhere.status]] : []),
    ],
    approvedCalls: values(taken.filter(isApproved)).map(({ id, tool, input, saw }) => ({
      id: CALL_PREFIX + id,
      tool,
      input,
      saw,
    })),
    writes: [
      ...taken.flatMap((one) => close(one, { settledBy: settledBy(one), question: null })),
      ...passedOver.slice(0, MAX_IN_A_TURN).map((one) => putOpen({ ...one.value, question: null }, one)),
      ...(elsewhere ? await deciding(user, elsewhere.calls, elsewhere.status) : []),
    ],
  };
}

/**
 * An approved call is made only in the session that asked. A background run that did not wait has no next message, so
 * its call's denial or expiry goes to the owner's conversation or to its schedule's next run, whichever comes first.
 */
function isNewsFor(context: WakeContext, { status, place, origin, awaited }: Approval): boolean {
  if (status === 'pending') return false;
  if (isIn(place, context)) return true;
  if (status === 'approved' || awaited) return false;
  const isSameSchedule = origin.schedule !== undefined && origin.schedule === context.origin.schedule;
  return isIn(origin.replyTo, context) || (isSameSchedule && !context.kind.resumes);
}
