import { z } from 'zod';
import { PendingQuestion } from '../../core/questions/question.ts';
import { RunOrigin } from '../../core/runs/origin.ts';
import { RunError } from '../../core/runs/run.ts';
import { Trust } from '../../core/workspace/labels.ts';
import { slice, slugOf } from '../../text/text.ts';
import { Status } from './status.ts';

export const MAX_TITLE_CHARS = 200;
export const MAX_RESULT_CHARS = 20_000;

/** When a deadline that is only a date falls. */
export const END_OF_DAY = '23:59';

export const Priority = z.enum(['low', 'normal', 'high']);

/** What a blocked task waits for. A wait that has lifted is taken off the card. */
export const Wait = z.discriminatedUnion('kind', [
  /** `state` shows that it will never lift. */
  z.object({ kind: z.literal('task'), id: z.string(), state: z.enum(['waiting', 'failed', 'cancelled']) }),
  /** A sub-agent of its own. That lifts however it ends. */
  z.object({ kind: z.literal('child'), id: z.string() }),
  /** The owner's next message in the conversation is the answer. */
  PendingQuestion.extend({ kind: z.literal('answer'), question: z.string() }),
  z.object({ kind: z.literal('file'), path: z.string(), since: z.number() }),
  z.object({ kind: z.literal('approval'), id: z.string() }),
]);
export type Wait = z.infer<typeof Wait>;

export const ReviewVerdict = z.object({
  round: z.number(),
  passed: z.boolean(),
  checks: z.array(z.object({ criterion: z.string(), met: z.boolean(), reason: z.string() })),
  at: z.number(),
});
export type ReviewVerdict = z.infer<typeof ReviewVerdict>;

/** A sub-agent's run on the card. */
const Work = z.object({
  runId: z.string(),
  startedAt: z.number(),
  /** Counted by the sentinel, so time in which nothing was running is left out. */
  workedMs: z.number(),
  countedAt: z.number(),
  /** What the sub-agent has said of its own outcome. It takes effect when the run ends. */
  claim: z.enum(['succeeded', 'failed']).nullable(),
  /** It has put a result on the card in this run. */
  filed: z.boolean(),
});

/** What people see. The history records each change to one of these. */
export const Face = z.object({
  name: z.string(),
  title: z.string(),
  goal: z.string(),
  status: Status,
  priority: Priority,
  dueAt: z.number().nullable(),
  /** Words, or a percentage. */
  progress: z.union([z.string(), z.number()]).nullable(),
  nextStep: z.string().nullable(),
  result: z.string().nullable(),
  error: RunError.nullable(),
  blockedBy: z.array(Wait),
  /** The owner's last answer to a question of the card's. */
  answer: z.string().nullable(),
  criteria: z.array(z.string()),
  maxRounds: z.number(),
  /** The agent whose sub-agent does the work whenever the card is ready. */
  assignee: z.string().nullable(),
});

export const Card = Face.extend({
  id: z.string(),
  /** Its place among the agent's cards: by creation while it is open, and then by ending. */
  number: z.number(),
  /** The flush made it, from a conversation in which the model made none. */
  inferred: z.boolean(),
  verdicts: z.array(ReviewVerdict),
  /** The files that its runs changed. */
  files: z.array(z.string()),
  /** The last thing that its sub-agent did. */
  activity: z.string().nullable(),
  /** The card of the sub-agent that spawned it. */
  parent: z.string().nullable(),
  depth: z.number(),
  spawned: z.number(),
  /** The run that made it. */
  createdBy: z.string().nullable(),
  origin: RunOrigin,
  timeLimitMs: z.number(),
  work: Work.nullable(),
  runs: z.number(),
  /** What the next run on it must be told: an answer, a child's result, a reviewer's feedback. */
  news: z.array(z.string()),
  /** Its sub-agent has sent the owner the result itself. */
  told: z.boolean(),
  /** The links in its result that are known not to be of the model's making. */
  links: z.array(z.string()),
  historyLength: z.number(),
  /** Of all its text. */
  trust: Trust,
  createdAt: z.number(),
  updatedAt: z.number(),
  endedAt: z.number().nullable(),
});
export type Card = z.infer<typeof Card>;

export const Change = z.object({
  number: z.number(),
  at: z.number(),
  /** `user`, `run:ID`, `flush`, `review` or `system`. */
  by: z.string(),
  /** The new values. */
  set: Face.partial(),
});
export type Change = z.infer<typeof Change>;

export function nameFor(title: string): string {
  return slice(slugOf(title), 0, 48).replace(/-$/, '');
}

export function byPriority(a: Card, b: Card): number {
  return Priority.options.indexOf(b.priority) - Priority.options.indexOf(a.priority);
}

/** The session whose conversation the card came out of. One that the owner made by hand has none. */
export function sourceOf({ origin, createdBy, inferred }: Card): string | undefined {
  return createdBy !== null || inferred ? origin.replyTo.session : undefined;
}
