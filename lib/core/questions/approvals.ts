import { z } from 'zod';
import { DAY } from '../../platform/clock.ts';
import { derivedId } from '../../platform/ids.ts';
import { newestUnder } from '../../platform/record-policies.ts';
import {
  put,
  type RecordType,
  recordType,
  remove,
  type Stored,
  unchanged,
  type Write,
} from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import type { Words } from '../../text/words.ts';
import { plainCall } from '../runs/call-in-words.ts';
import { SeenFileVersion } from '../runs/journal.ts';
import type { SessionRef } from '../runs/keys.ts';
import { RunOrigin, withOriginRenamed } from '../runs/origin.ts';
import type { ToolContext } from '../runs/tool.ts';
import { Trust } from '../workspace/labels.ts';
import { ownedBy } from '../workspace/owned-by.ts';
import { CallOutcome } from './call-outcome.ts';
import { forgetApproval } from './forget-approvals.ts';
import { Offer } from './offer.ts';
import { PendingQuestion } from './question.ts';

export const APPROVAL_MS = 3 * DAY;

/** A denial or an expiry is kept open for this long, for the model to hear of. */
const UNTOLD_MS = 7 * DAY;

export const ApprovalStatus = z.enum(['pending', 'approved', 'denied', 'expired']);

/** A call that waits for the owner. It is kept with the agent in whose conversation the owner is asked. */
export const Approval = z.object({
  id: z.string(),
  status: ApprovalStatus,
  tool: z.string(),
  input: z.unknown(),
  /** The call in words, for the owner. An older record has none, so read it with `summaryOf`. */
  summary: z.string().optional(),
  /** When an identical call was made, if that was lately. */
  madeBefore: z.number().optional(),
  /** The calls that one turn held share this. */
  groupId: z.string(),
  /** The file that the call would change. `saw` is the version of it that the model knew. */
  path: z.string().optional(),
  saw: SeenFileVersion.optional(),
  /** Why the owner is asked, in their language. */
  reason: z.string(),
  offers: z.array(Offer).optional(),
  /** The changes that the call would make to files. */
  diff: z.string().nullable(),
  /** A fingerprint of those changes, so that the call is made only if it would still make the same ones. */
  fingerprint: z.string(),
  /** The call that is really made, where the tool only passes it on. */
  inner: z.object({ tool: z.string(), input: z.unknown() }).optional(),
  /** Where the tool has stored the work that it had done when the call was held. */
  saved: z.string().optional(),
  /** The capability whose level alone held the call. Approving the call counts towards suggesting the next level. */
  confirms: z.string().optional(),
  /** True if a "yes" in the chat is enough. It is not where outside text may have told the model to ask for one. */
  byChat: z.boolean(),
  /** The message that the run was answering. */
  request: z.string(),
  trust: Trust,
  runId: z.string(),
  origin: RunOrigin,
  /** The session in which the call was held, and in which it is made once it is approved. */
  place: z.object({ agent: z.string(), session: z.string() }),
  /** The call's session is waiting for the decision, and resumes by itself. */
  awaited: z.boolean(),
  /** Set while the owner's next message may decide the approval. */
  question: PendingQuestion.nullable(),
  /** The turn that made the call, or that the denial was for. */
  settledBy: z.object({ runId: z.string(), at: z.number() }).optional(),
  /** `held` means that the call went part of the way, and needs another approval. */
  outcome: CallOutcome.optional(),
  /** The result of the call, once it has run. */
  result: z.string().nullable(),
  createdAt: z.number(),
  expiresAt: z.number(),
});
export type Approval = z.infer<typeof Approval>;

export const groupIdOf = (runId: string) => derivedId('approvals', runId);

const approvalsOf = (agent: string) => `${ownedBy(agent)}approval/`;

/** An approval stays open until a turn has taken up its decision. Closing it is what uses it up. */
export const openOf = (agent: string) => `${approvalsOf(agent)}open/`;
export const closedOf = (agent: string) => `${approvalsOf(agent)}closed/`;

export const ApprovalRecord: RecordType<Approval> = recordType('approval', Approval, {
  forget: forgetApproval(approvalsOf),
  restore: {
    // An approval that was open may have been used since the backup.
    rewrite: (user, { key, value, dueAt }) =>
      dueAt === undefined
        ? undefined
        : put(
            ApprovalRecord,
            key,
            { ...value, status: isLive(value) ? 'expired' : value.status },
            { dueAt: user.clock.now() },
          ),
  },
  export: 'none',
  changes: {
    topic: 'approvals',
    ofAgent: (agent) => [{ prefix: openOf(agent) }, newestUnder(closedOf(agent))],
  },
  upgrades: [
    (old) => {
      const { askedAfter: after, ...approval } = withOriginRenamed(old);
      const { session } = RunOrigin.parse(approval.origin).replyTo;
      return { ...approval, question: after === null ? null : { session, after } };
    },
    (old) => {
      const approval = z.looseObject({ runId: z.string() }).parse(old);
      return { ...approval, groupId: groupIdOf(approval.runId) };
    },
  ],
});

export function openApprovals(user: UserScope, agent: string): Promise<Stored<Approval>[]> {
  return user.records.list(ApprovalRecord, { prefix: openOf(agent) });
}

export function putOpen(approval: Approval, over: Stored<Approval> | undefined): Write {
  const key = openOf(approval.origin.replyTo.agent) + approval.id;
  // A session that waits for the call hears of its expiry when the approval closes.
  const lingers = !isLive(approval) && !approval.awaited;
  const dueAt = approval.expiresAt + (lingers ? UNTOLD_MS : 0);
  return put(ApprovalRecord, key, approval, { expect: unchanged(over), dueAt });
}

/** Whether an open approval's call may yet be made. */
export const isLive = ({ status }: Approval) => status === 'pending' || status === 'approved';

export const isIn = (place: SessionRef, { agent, session }: SessionRef) =>
  place.agent === agent && place.session === session;

export function close(open: Stored<Approval>, changes: Partial<Approval>): Write[] {
  const approval = { ...open.value, ...changes };
  return [
    remove(open.key, unchanged(open)),
    put(ApprovalRecord, closedOf(approval.origin.replyTo.agent) + approval.id, approval),
  ];
}

/** A request that has run out is expired, even before the sweep has come to it. */
export function statusAt({ status, expiresAt }: Approval, now: number): Approval['status'] {
  return status === 'pending' && expiresAt <= now ? 'expired' : status;
}

export function summaryOf(approval: Approval, words: Words): string {
  const { tool, input } = approval.inner ?? approval;
  const lines = (approval.summary ?? plainCall(tool, input, words)).split('\n');
  const { status, madeBefore } = approval;
  if (status === 'pending' && madeBefore !== undefined)
    lines.splice(1, 0, words.say('approval.again', { at: new Date(madeBefore) }));
  return lines.join('\n');
}

export const CALL_PREFIX = 'toolu_approved_';

/** The approval that a call is being made under. */
export function approvalBehind({
  user,
  origin,
  callId,
}: Pick<ToolContext, 'user' | 'origin' | 'callId'>): Promise<Stored<Approval> | undefined> {
  return user.records.get(ApprovalRecord, closedOf(origin.replyTo.agent) + callId.slice(CALL_PREFIX.length));
}
