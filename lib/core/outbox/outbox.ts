import { z } from 'zod';
import { derivedId, timeOrderedId } from '../../platform/ids.ts';
import { BOOKKEEPING, newestUnder } from '../../platform/record-policies.ts';
import { recordType, type Write } from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { withoutSilence } from '../../text/silence.ts';
import { clipped } from '../../text/text.ts';
import { type Attachment, Message, toParts, withParts } from '../messages/message.ts';
import { putJob, quickJobType } from '../runs/job.ts';
import { Notice } from '../runs/run.ts';
import { inertIfUntrusted } from '../workspace/labels.ts';
import { ownedBy } from '../workspace/owned-by.ts';
import { forgetDelivered, forgetUnsent } from './forget-messages.ts';

export const MAX_TEXT_CHARS = 24_000;

/** Where an unasked message goes, and what it is about. */
export const Addressing = z.object({
  agent: z.string(),
  /** The conversation that the message joins. */
  session: z.string(),
  kind: z.enum(['message', 'result', 'question', 'approval', 'reminder', 'followup', 'brief', 'notice']),
  runId: z.string().optional(),
  taskId: z.string().optional(),
  /** Which of its task's questions the message asks. */
  questionId: z.string().optional(),
  scheduleId: z.string().optional(),
  /** The follow-up that the message makes. */
  commitmentId: z.string().optional(),
  approvalIds: z.array(z.string()).optional(),
  /** A notice's code and parameters, for a client that words its own. */
  ...Notice.pick({ code: true, params: true }).partial().shape,
});

/** Something that an agent has to tell its owner, unasked. */
export const OutboxMessage = Message.extend({
  ...Addressing.shape,
  /** The owner is there, or chose this moment. Quiet hours do not hold the message. */
  wanted: z.boolean().optional(),
  /** The chat run whose request the message came of, if any did. A pointer to the message names that request. */
  askedIn: z.string().optional(),
});
export type OutboxMessage = z.infer<typeof OutboxMessage>;

/** In format 1, a message has no id until it is held or delivered. */
const upgrades = [
  (old: unknown) => ({ id: derivedId(JSON.stringify(old)), author: 'assistant', ...withParts(old) }),
];

export const outboxOf = (agent: string) => `${ownedBy(agent)}parcel/`;

export const OutboxRecord = quickJobType('parcel', OutboxMessage, {
  forget: forgetUnsent(outboxOf),
  restore: 'drop',
  export: 'none',
  changes: 'none',
  upgrades,
});

/** A message that quiet hours or the daily cap hold back. */
export const HeldMessage = OutboxMessage.extend({
  why: z.enum(['quiet_hours', 'daily_cap']),
  createdAt: z.number(),
});
export type HeldMessage = z.infer<typeof HeldMessage>;

export const heldOf = (agent: string) => `${ownedBy(agent)}held/`;

export const HeldRecord = recordType('held', HeldMessage, {
  forget: forgetUnsent(heldOf),
  restore: 'unless-gone',
  export: 'none',
  changes: 'none',
  upgrades,
});

/** Falls due when an agent's held messages may go. */
export const ReleaseRecord = quickJobType('release', z.object({ agent: z.string() }), BOOKKEEPING);
export const releaseKey = (agent: string) => `${ownedBy(agent)}release`;

/** A message that has been delivered. */
export const InboxItem = OutboxMessage.omit({ wanted: true, askedIn: true }).extend({
  /** The message's place in its conversation. */
  position: z.number(),
  createdAt: z.number(),
  readAt: z.number().optional(),
});
export type InboxItem = z.infer<typeof InboxItem>;

export const inboxOf = (agent: string) => `${ownedBy(agent)}inbox/`;

export const InboxRecord = recordType('inbox', InboxItem, {
  forget: forgetDelivered(inboxOf),
  restore: 'put-back',
  export: 'elsewhere',
  changes: { topic: 'inbox', ofAgent: (agent) => [newestUnder(inboxOf(agent))] },
  upgrades,
});

export type OutboxDraft = Omit<OutboxMessage, 'id' | 'author' | 'parts'> & {
  text: string;
  files?: Attachment[];
};

/**
 * Returns a write to commit with whatever the message reports. The message is then delivered once, with no model call.
 * In untrusted text, only the addresses in `links` stay live.
 */
export function post(
  user: UserScope,
  { text, files, ...draft }: OutboxDraft,
  links: Iterable<string> = [],
): Write {
  const words = withoutSilence(text);
  const id = timeOrderedId(user.clock.now());
  const parts = toParts(clipped(inertIfUntrusted(words, draft.trust, links), MAX_TEXT_CHARS), files);
  return putJob(user, OutboxRecord, outboxOf(draft.agent) + id, {
    ...draft,
    id,
    author: 'assistant',
    parts,
  });
}

/** As `post`, for a notice from `words.notice`. */
export function postNotice(
  user: UserScope,
  draft: Omit<OutboxDraft, 'kind' | 'text' | 'code' | 'params'>,
  { message, ...notice }: Notice,
): Write {
  return post(user, { ...draft, ...notice, kind: 'notice', text: message });
}
