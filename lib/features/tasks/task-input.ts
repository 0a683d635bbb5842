import { z } from 'zod';
import { Fault } from '../../platform/fault.ts';
import { withoutSilence } from '../../text/silence.ts';
import type { Card } from './card.ts';
import { Fields, MAX_WAITS } from './fields.ts';
import type { Ledger } from './ledger.ts';
import { isEnding } from './status.ts';

const Wait = z.object({ task: z.string(), file: z.string(), question: z.string() }).partial();

export const TaskInput = z.object({
  action: z.enum(['create', 'update', 'get', 'list']),
  task: z.string().optional().describe('Its id or name'),
  ...Fields.pick({
    title: true,
    name: true,
    goal: true,
    status: true,
    priority: true,
    criteria: true,
    maxRounds: true,
  }).shape,
  dueAt: z.string().optional().describe('YYYY-MM-DD[THH:MM], in local time; empty to clear'),
  progress: z.string().max(2000).optional(),
  nextStep: z.string().max(2000).optional(),
  result: Fields.shape.result.unwrap().unwrap().optional(),
  blockedBy: z
    .array(Wait)
    .max(MAX_WAITS)
    .optional()
    .describe('Each is one task, file, or question for the user. It frees itself when they come'),
  answered: z
    .boolean()
    .optional()
    .describe("The user's message plainly answers its question. Set nothing else"),
  questions: z.array(z.number()).optional().describe('Which are answered, if it has several'),
  offset: z.number().int().min(0).max(2000).optional(),
});
export type TaskInput = z.infer<typeof TaskInput>;

/** A call that passes on an answer does nothing else, so it is never held until the owner's message has gone by. */
export function isAnswering({ action, answered, status }: TaskInput): boolean {
  return action === 'update' && answered === true && !(status && isEnding(status));
}

export function fieldsOf(input: TaskInput): Fields {
  const { action: _a, task: _t, offset: _o, answered: _an, questions: _q, dueAt, blockedBy, ...same } = input;
  const waits = blockedBy?.flatMap((wait) =>
    Object.entries(wait).flatMap(([key, value]) => (value ? [{ [key]: value }] : [])),
  );
  const checked = Fields.pick({ blockedBy: true }).safeParse({ blockedBy: waits });
  if (!checked.success || (blockedBy?.length && !waits?.length))
    throw new Fault('invalid_request', 'blockedBy: give each a task, a file or a question.');
  const [result, progress] = [same.result, same.progress].map((text) => text && withoutSilence(text));
  return { ...same, ...checked.data, result, progress, dueAt: dueAt === '' ? null : dueAt };
}

/** The card that a call names. `own` is the card of the sub-agent that makes the call. */
export async function cardFor(
  ledger: Ledger,
  { task, name }: TaskInput,
  own: Card | undefined,
): Promise<Card> {
  const word = task ?? own?.id ?? name;
  if (!word) throw new Fault('invalid_request', 'task: give its id or name.');
  const card = await ledger.resolve(word);
  if (own && card.id !== own.id && card.parent !== own.id)
    throw new Fault('invalid_request', 'A sub-agent sees only its own card and those that it spawned.');
  return card;
}
