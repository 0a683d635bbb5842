import { z } from 'zod';
import { timeOrderedId } from '../platform/ids.ts';
import { recordType, type Write } from '../platform/record-type.ts';
import type { UserScope } from '../platform/user-scope.ts';
import { putJob, quickJobType } from '../runs/job.ts';
import { withoutSilence } from '../runs/silence.ts';
import { inert } from '../runs/urls.ts';
import { Trust } from '../workspace/labels.ts';
import { ownedBy } from '../workspace/owned-by.ts';
import { shortened } from '../workspace/text.ts';

export const MAX_TEXT_CHARS = 24_000;

/** Something that an agent has to tell its owner, unasked. */
export const Parcel = z.object({
  agent: z.string(),
  /** The conversation that it joins. */
  session: z.string(),
  kind: z.enum(['message', 'result', 'question', 'approval', 'reminder', 'followup', 'brief', 'notice']),
  text: z.string(),
  trust: Trust,
  runId: z.string().optional(),
  taskId: z.string().optional(),
  scheduleId: z.string().optional(),
  approvalIds: z.array(z.string()).optional(),
  /** The owner is there, or chose this moment. Quiet hours do not hold it. */
  wanted: z.boolean().optional(),
});
export type Parcel = z.infer<typeof Parcel>;

/** The outbox. */
export const ParcelRecord = quickJobType('parcel', Parcel);
export const parcelsOf = (agent: string) => `${ownedBy(agent)}parcel/`;

/** One that quiet hours or the daily cap hold back. */
export const HeldParcel = Parcel.extend({
  id: z.string(),
  why: z.enum(['quiet_hours', 'daily_cap']),
  createdAt: z.number(),
});
export type HeldParcel = z.infer<typeof HeldParcel>;
export const HeldRecord = recordType('held', HeldParcel);
export const heldOf = (agent: string) => `${ownedBy(agent)}held/`;

/** Falls due when an agent's held parcels may go. */
export const ReleaseRecord = quickJobType('release', z.object({ agent: z.string() }));
export const releaseKey = (agent: string) => `${ownedBy(agent)}release`;

export const InboxItem = Parcel.omit({ wanted: true }).extend({
  id: z.string() /** In its conversation. */,
  position: z.number(),
  createdAt: z.number(),
});
export type InboxItem = z.infer<typeof InboxItem>;
export const InboxRecord = recordType('inbox', InboxItem);
export const inboxOf = (agent: string) => `${ownedBy(agent)}inbox/`;

/** Commit this with whatever it reports. It is then delivered once, with no model call. Of untrusted text, only `links` stay live. */
export function post(user: UserScope, parcel: Parcel, links: Iterable<string> = []): Write {
  const said = withoutSilence(parcel.text);
  const key = parcelsOf(parcel.agent) + timeOrderedId(user.clock.now());
  return putJob(user, ParcelRecord, key, {
    ...parcel,
    text: shortened(parcel.trust === 'trusted' ? said : inert(said, new Set(links)), MAX_TEXT_CHARS),
  });
}
