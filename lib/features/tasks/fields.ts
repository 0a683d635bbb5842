import { z } from 'zod';
import { withoutCredentials } from '../../text/credentials.ts';
import { MAX_RESULT_CHARS, MAX_TITLE_CHARS, Priority } from './card.ts';
import { Status } from './status.ts';

export const MAX_GOAL_CHARS = 20_000;
export const MAX_WAITS = 20;

const words = (maxChars: number) =>
  z.string().trim().min(1, 'must not be empty').max(maxChars, `must be at most ${maxChars} characters`);

// This is a refinement and not a pattern, because it needs the `u` flag and a JSON Schema pattern has no flags.
export const Name = words(100).refine((name) => !/\p{Cc}/u.test(name), 'must be one line');

export const WaitInput = z.union(
  [
    words(MAX_TITLE_CHARS),
    z.strictObject({ task: words(MAX_TITLE_CHARS) }),
    z.strictObject({ file: words(1000) }),
    z.strictObject({ question: words(2000) }),
  ],
  'must be a task\'s id or name, {"task"}, {"file"} or {"question"}',
);
export type WaitInput = z.infer<typeof WaitInput>;

/** What a client or the model may set on a card. */
export const Fields = z
  .strictObject({
    name: Name,
    title: words(MAX_TITLE_CHARS),
    goal: z.string().max(MAX_GOAL_CHARS),
    status: Status,
    priority: Priority,
    dueAt: z.string().max(100).nullable(),
    progress: z.union([z.string().max(2000), z.number().min(0).max(100)]).nullable(),
    nextStep: z.string().max(2000).nullable(),
    result: z.string().max(MAX_RESULT_CHARS).nullable(),
    blockedBy: z.union([z.array(WaitInput).max(MAX_WAITS), WaitInput]).nullable(),
    answer: words(MAX_RESULT_CHARS),
    criteria: z.array(words(1000)).max(20),
    maxRounds: z.number().int().min(1).max(10),
    assignee: words(64).nullable(),
    timeLimitMinutes: z.number().int().min(1).max(720),
  })
  .partial();
export type Fields = z.infer<typeof Fields>;

/** A card is shown to models in every briefing, so none that a model writes holds a credential. */
export function keyless<Given extends Fields>(fields: Given): Given {
  const texts = Object.entries(fields).flatMap(([name, value]) =>
    typeof value === 'string' ? [[name, withoutCredentials(value)]] : [],
  );
  const criteria = fields.criteria?.map((criterion) => withoutCredentials(criterion));
  return { ...fields, ...Object.fromEntries(texts), ...(criteria && { criteria }) };
}
