import { withoutCredentials } from '../../text/credentials.ts';
import { shortened } from '../../text/text.ts';
import { describeTime } from '../accounts/local-time.ts';
import type { WakeContext } from '../runs/contexts.ts';
import type { Trust } from '../workspace/labels.ts';
import { type Approval, isIn } from './approvals.ts';
import { newestClosed } from './find-approvals.ts';
import resumedText from './prompts/resumed.md';

const INPUT_CHARS = 300;

/** A group's earlier calls are looked for among this many of the newest closed ones. */
const CLOSED_SEARCHED = 50;

interface Note {
  text: string;
  trust: Trust;
}

const seenTo = (status: string): Note => ({
  text: `With this message the user has ${status} what a background run asked. That is being seen to; make no call for it.`,
  trust: 'trusted',
});
export const SEEN_TO = { approved: seenTo('approved'), denied: seenTo('denied') };

const STATES: Record<Approval['status'] | NonNullable<Approval['outcome']>, string> = {
  approved: 'Approved, and made below',
  pending: 'Still waiting for the user',
  denied: 'Denied, so not made',
  expired: 'Expired unanswered, so not made',
  done: 'Approved and made earlier',
  failed: 'Approved earlier, and failed',
  unknown: 'Approved earlier, and may have been made',
  held: 'Approved earlier, and held again part of the way',
};

/** Tells the model of the calls that this turn takes up. With an approved call, it hears of the rest of its group. */
export async function notesOnDecisions(
  context: WakeContext,
  taken: Approval[],
  open: Approval[],
): Promise<Note[]> {
  if (taken.length === 0) return [];
  const { message, opening, journal, timezone } = context;
  const approved = taken.filter(({ status }) => status === 'approved');
  const others = await restOfGroups(context, approved, open);
  const calls = [...taken, ...others.filter(({ id }) => !taken.some((one) => one.id === id))].sort((a, b) =>
    a.id < b.id ? -1 : 1,
  );

  // An approved call brings its label with it. The news of any other must not taint a clean context.
  const isTainted = [context, ...approved].some(({ trust }) => trust === 'untrusted');
  const lines = calls.map((call): Note => {
    const isLater = call.status === 'approved' && !call.outcome && !approved.includes(call);
    const state = isLater ? 'Approved, and seen to in another turn' : STATES[call.outcome ?? call.status];
    return isTainted || call.trust === 'trusted'
      ? { text: `- ${state}: ${describe(call)}`, trust: call.trust }
      : { text: `- ${state}: ${call.tool}, of ${describeTime(call.createdAt, timezone)}`, trust: 'trusted' };
  });

  const isInContext = ({ runId }: Approval) =>
    !opening && journal.some((entry) => entry.kind === 'message' && entry.message.id === runId);
  const requests = new Set(approved.flatMap((call) => (!isInContext(call) && call.request) || []));
  const text = [
    message.automatic ? resumedText.trim() : '',
    'Held calls. Do not make any of them again unless the user asks anew:',
    ...lines.map((line) => line.text),
    ...[...requests].map((request) => `The request that they came from: ${quoted(request)}`),
  ];
  const trust = lines.some((line) => line.trust === 'untrusted') ? 'untrusted' : 'trusted';
  return [{ text: text.filter(Boolean).join('\n'), trust }];
}

async function restOfGroups(
  context: WakeContext,
  approved: Approval[],
  open: Approval[],
): Promise<Approval[]> {
  if (approved.length === 0) return [];
  const closed = await newestClosed(context.user, context.origin.replyTo.agent, CLOSED_SEARCHED);
  const groups = new Set(approved.map(({ groupId }) => groupId));
  return [
    ...closed.map(({ value }) => value).filter(({ groupId }) => groups.has(groupId)),
    ...open.filter(({ place }) => isIn(place, context)),
  ];
}

function describe(approval: Approval): string {
  const { tool, input } = approval.inner ?? approval;
  return `${tool} ${shortened(quoted(input), INPUT_CHARS)}`;
}

/** Quotes a value so that it cannot close the tag around the note. */
const quoted = (value: unknown) =>
  withoutCredentials(JSON.stringify(value ?? null)).replaceAll('<', '\\u003c');
