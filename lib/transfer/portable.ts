import { createHash } from 'node:crypto';
import { z } from 'zod';
import { iso } from '../platform/clock.ts';
import { Commitment } from '../proactive/commitments/commitment.ts';
import { ScheduleFields } from '../proactive/schedules/edit.ts';
import { TimingInput } from '../proactive/schedules/timing.ts';
import { ATTACHMENT_LIMITS, Attachment } from '../runs/attachments.ts';
import { RunError } from '../runs/run.ts';
import { SessionId } from '../runs/sessions.ts';
import { Face, MAX_RESULT_CHARS, MAX_TITLE_CHARS, Verdict } from '../tasks/card.ts';
import { MAX_GOAL_CHARS, MAX_WAITS, Name } from '../tasks/fields.ts';
import { LineRange, Trust } from '../workspace/labels.ts';

// What an export holds and an import takes. Released exports are in these shapes, so they may only gain optional fields.

const Time = z.codec(z.iso.datetime({ offset: true }), z.number(), {
  decode: Date.parse,
  encode: iso,
});
const Id = z.string().regex(/^\w{1,64}$/, 'must be 1 to 64 letters, digits or "_"');

export const sha256 = (body: Buffer) => createHash('sha256').update(body).digest('hex');

export const FileLabels = z.object({
  untrustedLines: z.array(LineRange).max(64).optional(),
  untrustedName: z.boolean().optional(),
});

const Wait = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('task'), id: Id, state: z.enum(['waiting', 'failed', 'cancelled']) }),
  z.object({ kind: z.literal('child'), id: Id }),
  z.object({ kind: z.literal('answer'), question: z.string().max(2000), session: SessionId }),
  z.object({ kind: z.literal('file'), path: z.string().max(1000), since: Time }),
]);

export const PortableTask = z.object({
  id: Id,
  ...Face.shape,
  name: Name,
  title: z.string().min(1).max(MAX_TITLE_CHARS),
  goal: z.string().max(MAX_GOAL_CHARS),
  result: z
    .string()
    .max(2 * MAX_RESULT_CHARS)
    .nullable(),
  error: RunError.nullable(),
  maxRounds: z.number().int().min(1).max(10),
  dueAt: Time.nullable(),
  blockedBy: z.array(Wait).max(2 * MAX_WAITS),
  verdicts: z.array(Verdict.extend({ at: Time })),
  inferred: z.boolean(),
  files: z.array(z.string()),
  parent: Id.nullable(),
  depth: z.number().int().min(1),
  timeLimitMs: z
    .number()
    .int()
    .min(1)
    .max(720 * 60_000),
  /** Where its results go, and whether it came out of that conversation. */
  session: SessionId,
  fromSession: z.boolean(),
  trust: Trust,
  createdAt: Time,
  updatedAt: Time,
  endedAt: Time.nullable(),
  /** As it is stored: each entry has the fields that it set. */
  history: z.array(z.object({ at: Time, by: z.string().max(100), set: Face.partial() })),
});
export type PortableTask = z.output<typeof PortableTask>;

export const PortableSchedule = z.object({
  id: Id,
  ...ScheduleFields.shape,
  schedule: TimingInput,
  trust: Trust.optional(),
  /** Only an export has these. */
  createdAt: Time.optional(),
  lastRunAt: Time.nullable().optional(),
});
export type PortableSchedule = z.output<typeof PortableSchedule>;

export const PortableCommitment = Commitment.omit({ agent: true }).extend({
  id: Id,
  session: SessionId,
  text: z.string().max(4000),
  followUp: z.string().max(4000),
  dueAt: Time,
  expiresAt: Time,
  createdAt: Time,
});
export type PortableCommitment = z.output<typeof PortableCommitment>;

/** What was said at one position of a session: a message, its reply, or a delivery. */
export const PortableExchange = z.object({
  session: SessionId,
  position: z.number().int().min(1).max(1e9),
  messages: z
    .array(
      z.object({
        role: z.enum(['user', 'assistant']),
        text: z.string(),
        attachments: z
          .array(Attachment.extend({ path: z.string().regex(/^attachments\/[\w-]+\.\w+$/) }))
          .max(ATTACHMENT_LIMITS.files)
          .optional(),
        unasked: z.boolean().optional(),
        withdrawn: z.boolean().optional(),
        trust: Trust,
        createdAt: Time,
      }),
    )
    .min(1)
    .max(2),
});
export type PortableExchange = z.output<typeof PortableExchange>;

export const RecordKind = z.enum(['tasks', 'schedules', 'commitments', 'transcripts']);
export type RecordKind = z.infer<typeof RecordKind>;
