import { defineTool, type ToolContext } from '../../core/runs/tool.ts';
import { MINUTE } from '../../platform/clock.ts';
import { Fault } from '../../platform/fault.ts';
import { spawnInWords } from './calls-in-words.ts';
import type { Card } from './card.ts';
import { createCard, editCard } from './edit.ts';
import { labelOf } from './labels.ts';
import type { Ledger } from './ledger.ts';
import { agentCalled, handedOver, SpawnInput, titleFor } from './spawn-input.ts';
import { ledgerOf, ownCard } from './sub-agent.ts';
import { editorOf, receiptFor } from './task-tool.ts';
import { seal } from './transact.ts';
import { withNews } from './waits.ts';

const MAX_DEPTH = 2;
const MAX_CHILDREN = 8;
const MAX_OPEN_SUB_AGENTS = 25;

export const spawnTool = defineTool({
  name: 'sessions_spawn',
  description:
    'Hand a task to a sub-agent in the background. Its result is delivered when it is done: do not wait or poll. With criteria, a reviewer checks the result.',
  input: SpawnInput,
  effect: 'write',
  output: 'trusted',
  needs: async () => [{ capability: 'tasks', act: 'note' }],
  inWords: spawnInWords,
  async run(input, context) {
    const ledger = await ledgerOf(context);
    const card = await spawn(ledger, input, context);
    const writes = await seal(ledger);
    const saved = ledger.peek(card.id) ?? card;
    return {
      content: JSON.stringify(saved, [
        'id',
        ...(labelOf(saved, 'name') === 'trusted' ? ['name'] : []),
        'status',
      ]),
      writes,
      events: [receiptFor(saved)],
      delegated: true,
    };
  },
});

async function spawn(ledger: Ledger, input: SpawnInput, context: ToolContext): Promise<Card> {
  const { title: _title, task: goal, taskName: name, agent, after, ...terms } = input;
  const parent = ownCard(ledger, context);
  assertRoom(ledger, parent, context);
  const editor = editorOf(context);
  const fields = {
    ...terms,
    name,
    goal,
    assignee: agent ? (await agentCalled(context.user, agent)).id : context.agent,
    blockedBy: after?.length ? after : undefined,
  };

  const existing = parent ? undefined : handedOver(ledger, input);
  if (existing) {
    const handed = ledger.change(
      existing,
      { origin: context.origin, createdBy: context.runId, news: withNews(existing, goal) },
      editor.by,
    );
    return editCard(ledger, handed, { ...fields, name: undefined, goal: undefined }, editor);
  }

  const title = titleFor(input);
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
