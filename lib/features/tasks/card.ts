import { z } from 'zod';
import { PendingQuestion } from '../../core/questions/question.ts';
import { RunOrigin } from '../../core/runs/origin.ts';
import { RunError } from '../../core/runs/run.ts';
import { Trust } from '../../core/workspace/labels.ts';
import { slice, slugOf } from '../../text/text.ts';
import { Status } from './status.ts';

export const MAX_TITLE_CHARS = 200;
export const MAX_RESULT_CHARS = 20_000;

/** The time of day at which a deadline falls if it is given only as a date. */
export const END_OF_DAY = '23:59';

export const Priority = z.enum(['low', 'normal', 'high']);

/** A question to the owner. One that an earlier release asked has no `questionId` or `askedAt`. */
const Question = PendingQuestion.extend({
  kind: z.literal('answer'),
  question: z.string(),
  questionId: z.string().optional(),
  askedAt: z.number().optional(),
});
export type Question = z.infer<typeof Question>;

/** What a blocked task waits for. A wait that has lifted is taken off the card. */
export const Wait = z.discriminatedUnion('kind', [
  /** A wait for another task. A `state` other than `waiting` means that the wait will never lift. */
  z.object({ kind: z.literal('task'), id: z.string(), state: z.enum(['waiting', 'failed', 'cancelled']) }),
  /** A wait for one of the card's own sub-agents. It lifts however that sub-agent ends. */
  z.object({ kind: z.literal('child'), id: z.string() }),
  Question,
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
  /** How long the run has worked. The sentinel counts this, so time in which the server was down is left out. */
  workedMs: z.number(),
  countedAt: z.number(),
  /** What the sub-agent has said of its own outcome. It takes effect when the run ends. */
  claim: z.enum(['succeeded', 'failed']).nullable(),
  /** True if the sub-agent has put a result on the card during this run. */
  filed: z.boolean(),
});

/** The fields of a card that people see. The history records each change to one of these. */
export const Face = z.object({
  name: z.string(),
  title: z.string(),
  goal: z.string(),
  status: Status,
  priority: Priority,
  dueAt: z.number().nullable(),
  /** Progress in words, or as a percentage. */
  progress: z.union([z.string(), z.number()]).nullable(),
  nextStep: z.string().nullable(),
  result: z.string().nullable(),
  error: RunError.nullable(),
  blockedBy: z.array(Wait),
  /** The owner's last answer to a question that the card asked. */
  answer: z.string().nullable(),
  criteria: z.array(z.string()),
  maxRounds: z.number(),
  /** The agent whose sub-agent does the work whenever the card is ready. */
  assignee: z.string().nullable(),
});

/** The fields that can hold outside text, each of which has a label of its own. */
export const TextField = z.enum([
  'name',
  'title',
  'goal',
  'progress',
  'nextStep',
  'result',
  'error',
  'blockedBy',
  'criteria',
  'answer',
  'verdicts',
  'files',
  'activity',
]);
export type TextField = z.infer<typeof TextField>;

export const Card = Face.extend({
  id: z.string(),
  /** The card's place in the order of the agent's cards: by creation while it is open, and by ending after that. */
  number: z.number(),
  /** True if the flush made the card, from a conversation in which the model made none. */
  inferred: z.boolean(),
  verdicts: z.array(ReviewVerdict),
  /** The files that the card's runs changed. */
  files: z.array(z.string()),
  /** The last thing that the card's sub-agent did. */
  activity: z.string().nullable(),
  /** The id of the card whose sub-agent spawned this one. */
  parent: z.string().nullable(),
  depth: z.number(),
  spawned: z.number(),
  /** The id of the run that made the card. */
  createdBy: z.string().nullable(),
  origin: RunOrigin,
  timeLimitMs: z.number(),
  work: Work.nullable(),
  runs: z.number(),
  /** What the next run on the card must be told: an answer, a child's result, a reviewer's feedback. */
  news: z.array(z.string()),
  /** True if the sub-agent has sent the owner the result itself. */
  told: z.boolean(),
  /** The links in the result that the model is known not to have made up. */
  links: z.array(z.string()),
  historyLength: z.number(),
  /** When the card's questions are to be put once more, because the owner has written since and they are still open. */
  askAgainAt: z.number().nullable().default(null),
  askedAgain: z.boolean().default(false),
  /** `untrusted` once a tainted context has had a hand in the card. Every run that the card starts has this label. */
  trust: Trust,
  /** The fields that hold outside text. Only these are withheld from a clean context. */
  untrustedFields: z.array(TextField),
  createdAt: z.number(),
  updatedAt: z.number(),
  endedAt: z.number().nullable(),
});
export type Card = z.infer<typeof Card>;

export const Change = z.object({
  number: z.number(),
  at: z.number(),
  /** Who made the change: `user`, `run:ID`, `flush`, `review` or `system`. */
  by: z.string(),
  /** The new values of the fields that changed. */
  set: Face.partial(),
});
export type Change = z.infer<typeof Change>;

export function nameFor(title: string): string {
  return slice(slugOf(title), 0, 48).replace(/-$/, '');
}

export function questionsOf({ blockedBy }: Card): Question[] {
  return blockedBy.filter((wait) => wait.kind === 'answer');
}

export function byPriority(a: Card, b: Card): number {
  return Priority.options.indexOf(b.priority) - Priority.options.indexOf(a.priority);
}

/** The session whose conversation the card came out of. One that the owner made by hand has none. */
export function sourceOf({ origin, createdBy, inferred }: Card): string | undefined {
  return createdBy !== null || inferred ? origin.replyTo.session : undefined;
}
