import { z } from 'zod';
import { Id, Time } from '../../core/lifecycle/portable-fields.ts';
import { RunError } from '../../core/runs/run.ts';
import { SessionId } from '../../core/runs/sessions.ts';
import { Trust } from '../../core/workspace/labels.ts';
import { Face, MAX_RESULT_CHARS, MAX_TITLE_CHARS, ReviewVerdict, TextField } from './card.ts';
import { MAX_GOAL_CHARS, MAX_WAITS, Name } from './fields.ts';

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
  verdicts: z.array(ReviewVerdict.extend({ at: Time })),
  inferred: z.boolean(),
  files: z.array(z.string()),
  parent: Id.nullable(),
  depth: z.number().int().min(1),
  timeLimitMs: z
    .number()
    .int()
    .min(1)
    .max(720 * 60_000),
  /** The session to which the task's results go. `fromSession` says whether the task came out of that conversation. */
  session: SessionId,
  fromSession: z.boolean(),
  trust: Trust,
  /** Without this, `trust` stands for every field. */
  untrustedFields: z.array(TextField).max(TextField.options.length).optional(),
  createdAt: Time,
  updatedAt: Time,
  endedAt: Time.nullable(),
  /** The history as it is stored: each entry has only the fields that it set. */
  history: z.array(z.object({ at: Time, by: z.string().max(100), set: Face.partial() })),
});
export type PortableTask = z.output<typeof PortableTask>;
