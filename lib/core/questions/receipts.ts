import { put, type Write } from '../../platform/record-type.ts';
import { shortened } from '../../text/text.ts';
import { post } from '../outbox/outbox.ts';
import { isReplyDelivered } from '../outbox/run-message.ts';
import type { EndContext } from '../runs/contexts.ts';
import { shownUrls } from '../runs/known-urls.ts';
import type { ToolContext, ToolResult } from '../runs/tool.ts';
import { leastTrusted } from '../workspace/labels.ts';
import { type Approval, ApprovalRecord, approvalBehind } from './approvals.ts';
import { outcomeOfCall } from './call-outcome.ts';
import { receiptFor } from './wording.ts';

const RESULT_CHARS = 500;
const NOT_REPEATED = 'It may or may not have taken effect, and was not tried again.';

/** Keeps an approved call's outcome with its approval. */
export async function withOutcomeKept(
  result: ToolResult,
  context: ToolContext,
): Promise<ToolResult | undefined> {
  const stored = context.approved ? await approvalBehind(context) : undefined;
  if (!stored) return undefined;
  const outcome = outcomeOfCall(result);
  const kept = {
    outcome,
    result: outcome === 'unknown' ? NOT_REPEATED : shortened(result.content, RESULT_CHARS),
  };
  const write = put(ApprovalRecord, stored.key, { ...stored.value, ...kept });
  return { ...result, writes: [...(result.writes ?? []), write] };
}

/**
 * Tells the owner what came of the approved calls of a turn. The model's reply is the receipt. Code speaks if there is
 * none, and always of a call that did not work, whatever the model makes of it. A sub-agent reports through its card.
 */
export async function reportOn(context: EndContext): Promise<Write[]> {
  const { user, origin, kind, runId, automatic, outcome, journal, words } = context;
  if (context.approvedCalls.length === 0 || kind.resumes) return [];
  const calls = await callsOf(context);

  const isReplyRead = automatic || !kind.background;
  const hasReplied = isReplyRead && outcome.status === 'succeeded' && context.reply.trim() !== '';
  // A message that was already waiting when the call was approved is about something else, and so is its reply.
  const isTold = ({ outcome, byChat }: Approval) => hasReplied && outcome === 'done' && (automatic || byChat);
  const untold = calls.filter((call) => !isTold(call));
  // A reply to the owner's own message has reached them already.
  const reply = automatic && (kind.delivers ? isReplyDelivered(context) : hasReplied) ? context.reply : '';
  const files = automatic && (!kind.background || isReplyDelivered(context)) ? context.files : [];
  const stopped = automatic && outcome.status === 'failed' ? words.say('approval.couldNotGoOn') : '';
  const text = [reply, receiptFor(untold, words), stopped].filter(Boolean).join('\n\n');
  if (text === '') return [];

  const trust = leastTrusted([
    reply || files.length > 0 ? context.trust : 'trusted',
    ...untold.map((call) => call.trust),
  ]);
  const about = {
    ...origin.replyTo,
    runId,
    askedIn: origin.budgetGroup,
    scheduleId: origin.schedule,
    wanted: true,
  };
  return [post(user, { ...about, kind: 'result', text, files, trust }, shownUrls(journal))];
}

/** A call that was stopped or refused before it ran has no outcome on record, but its result is in the journal. */
async function callsOf(context: EndContext): Promise<Approval[]> {
  const found = await Promise.all(
    context.approvedCalls.map(async (callId): Promise<Approval[]> => {
      const call = (await approvalBehind({ ...context, callId }))?.value;
      const result = context.journal.findLast((entry) => entry.kind === 'result' && entry.callId === callId);
      const outcome = call?.outcome ?? (result?.kind === 'result' ? outcomeOfCall(result) : 'unknown');
      return call ? [{ ...call, outcome }] : [];
    }),
  );
  return found.flat();
}
