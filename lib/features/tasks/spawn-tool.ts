import { z } from 'zod';
import { defineTool, type ToolContext } from '../../core/runs/tool.ts';
import { MINUTE } from '../../platform/clock.ts';
import { Fault } from '../../platform/fault.ts';
import { oneLine } from '../../text/note-lines.ts';
import { slice, slugOf } from '../../text/text.ts';
import type { Card } from './card.ts';
import { createCard, editCard } from './edit.ts';
import { Fields, MAX_GOAL_CHARS, Name } from './fields.ts';
import type { Ledger } from './ledger.ts';
import { ledgerOf, ownCard } from './sub-agent.ts';
import { editorOf, receiptFor } from './task-tool.ts';
import { seal } from './transact.ts';
import { withNews } from './waits.ts';

const MAX_DEPTH = 2;
const MAX_CHILDREN = 8;
const MAX_OPEN_SUB_AGENTS = 25;
const TITLE_CHARS = 80;

const Input = z.object({
  task: z
    .string()
    .trim()
    .min(1)
    .max(MAX_GOAL_CHARS)
    .describe('All that it needs to know. It does not see this conversation'),
  taskName: Name.optional().describe("An open card's name hands that card over"),
  agent: z.string().optional().describe("Another of the user's agents"),
  after: z.array(z.string()).max(20).optional().describe('Tasks that must succeed first'),
  ...Fields.pick({ criteria: true, maxRounds: true, timeLimitMinutes: true }).shape,
});

export const spawnTool = defineTool({
  name: 'sessions_spawn',
  description:
    'Hand a task to a sub-agent in the background. It returns at once, and the result is delivered when it is done: do not wait or poll. With criteria, a reviewer checks the result.',
  input: Input,
  effect: 'write',
  output: 'trusted',
  needs: async () => [{ capability: 'tasks', act: 'note' }],
  async run(input, context) {
    const ledger = await ledgerOf(context);
    const card = await spawn(ledger, input, context);
    const writes = await seal(ledger);
    const saved = ledger.peek(card.id) ?? card;
    return {
      content: JSON.stringify(saved, ['id', ...(saved.trust === 'trusted' ? ['name'] : []), 'status']),
      writes,
      events: [receiptFor(saved)],
      delegated: true,
    };
  },
});

async function spawn(
  ledger: Ledger,
  { task: goal, taskName: name, agent, after, ...terms }: z.infer<typeof Input>,
  context: ToolContext,
): Promise<Card> {
  const parent = ownCard(ledger, context);
  assertRoom(ledger, parent, context);
  const editor = editorOf(context);
  const fields = {
    ...terms,
    name,
    goal,
    assignee: agent || context.agent,
    blockedBy: after?.length ? after : undefined,
  };

  const [existing, another] = ledger.open.filter(
    (card) => !card.assignee && name && (card.id === name || slugOf(card.name) === slugOf(name)),
  );
  if (existing && !another && !parent) {
    const handed = ledger.change(
      existing,
      { origin: context.origin, createdBy: context.runId, news: withNews(existing, goal) },
      editor.by,
    );
    return editCard(ledger, handed, { ...fields, name: undefined, goal: undefined }, editor);
  }

  const line = oneLine(goal.split('\n')[0] ?? '');
  const title = line.length > TITLE_CHARS ? `${slice(line, 0, TITLE_CHARS)}…` : line;
  if (!parent) return createCard(ledger, { ...fields, title }, editor);

  ledger.change(parent, { spawned: parent.spawned + 1 }, editor.by);
  const timeLimitMs = Math.min(
    parent.timeLimitMs,
    (terms.timeLimitMinutes ?? Number.POSITIVE_INFINITY) * MINUTE,
  );
  return createCard(ledger, { ...fields, title }, editor, {
    parent: parent.id,
    depth: parent.depth + 1,
    timeLimitMs,
  });
}

function assertRoom({ open, recent }: Ledger, parent: Card | undefined, { runId }: ToolContext): void {
  const refuse = (limit: string) =>
    new Fault('limit_reached', `Not spawned: ${limit}. Do the work yourself, or wait.`);
  if (parent && parent.depth >= MAX_DEPTH) throw refuse(`sub-agents go only ${MAX_DEPTH} deep`);
  const spawned =
    parent?.spawned ??
    [...open, ...recent].filter(({ createdBy, assignee }) => assignee && createdBy === runId).length;
  if (spawned >= MAX_CHILDREN)
    throw refuse(`one ${parent ? 'task' : 'turn'} may spawn ${MAX_CHILDREN} sub-agents`);
  if (open.filter(({ assignee }) => assignee).length >= MAX_OPEN_SUB_AGENTS)
    throw refuse(`${MAX_OPEN_SUB_AGENTS} tasks are with sub-agents already`);
}
