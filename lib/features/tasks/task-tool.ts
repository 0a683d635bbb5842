import { z } from 'zod';
import { readProfile } from '../../core/accounts/profile.ts';
import { eventType, type RunEvent } from '../../core/runs/events.ts';
import { defineTool, type ToolContext, type ToolResult } from '../../core/runs/tool.ts';
import { lastRequestIn } from '../../core/runs/transcript.ts';
import { Fault } from '../../platform/fault.ts';
import { withoutSilence } from '../../text/silence.ts';
import type { Card } from './card.ts';
import { cardLine, cardText } from './describe.ts';
import { createCard, type Editor, editCard } from './edit.ts';
import { Fields, MAX_WAITS } from './fields.ts';
import { byUrgency } from './findings.ts';
import type { Ledger } from './ledger.ts';
import { isEnding } from './status.ts';
import { listEnded } from './store.ts';
import { ledgerOf, ownCard } from './sub-agent.ts';
import { seal } from './transact.ts';
import { withFiles } from './work.ts';

const PAGE = 40;

const Wait = z.object({ task: z.string(), file: z.string(), question: z.string() }).partial();

const Input = z.object({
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
  dueAt: z.string().optional().describe('YYYY-MM-DD or YYYY-MM-DDTHH:MM, in local time; empty to clear'),
  progress: z.string().max(2000).optional(),
  nextStep: z.string().max(2000).optional(),
  result: Fields.shape.result.unwrap().unwrap().optional(),
  blockedBy: z
    .array(Wait)
    .max(MAX_WAITS)
    .optional()
    .describe('Each is one task, file, or question for the user. It frees itself when they come'),
  answered: z.boolean().optional().describe("The user's last message answers its question"),
  offset: z.number().int().min(0).max(2000).optional(),
});
type Input = z.infer<typeof Input>;

export function editorOf({ runId, trust, origin }: ToolContext): Editor {
  return { by: `run:${runId}`, trust, runId, origin };
}

export const TaskEvent = eventType('task', { taskId: z.string(), status: z.string() });

export function receiptFor({ id, status }: Card): RunEvent {
  return TaskEvent.make({ taskId: id, status });
}

export const taskTool = defineTool({
  name: 'task',
  description:
    'Keep task cards, for work that outlasts this turn. Create needs a title. List takes a status, and gives the open ones by default. A task with criteria is reviewed when you set it to succeeded.',
  input: Input,
  effect: 'write',
  profile: 'messaging',
  output: 'trusted',
  async needs(input, context) {
    const { action } = input;
    if (action !== 'update') return [{ capability: 'tasks', act: action === 'create' ? 'note' : 'read' }];

    const ledger = await ledgerOf(context);
    const own = ownCard(ledger, context);
    const card = await find(ledger, input, own);
    // A sub-agent obeys its card, and text from a web page must not be able to end or hide the owner's own card.
    const steers =
      card.trust === 'trusted' &&
      !own &&
      card.createdBy !== context.runId &&
      (card.assignee !== null || input.status === 'cancelled');
    return [{ capability: 'tasks', act: steers ? 'instruct' : 'note' }];
  },
  async run(input, context) {
    const [ledger, { timezone }] = await Promise.all([ledgerOf(context), readProfile(context.user)]);
    const own = ownCard(ledger, context);
    if (input.action === 'list') return list(ledger, input, own, timezone);
    const card =
      input.action === 'create' ? await create(ledger, input, own, context) : await find(ledger, input, own);
    if (input.action === 'get') return { content: cardText(card, timezone), trust: card.trust };
    if (input.action === 'update') await update(ledger, card, input, own, context);

    const writes = await seal(ledger);
    const saved = ledger.peek(card.id) ?? card;
    return {
      content: `Saved ${card.id}: ${cardLine(saved, context.user.clock.now(), timezone)}`,
      writes,
      events: [receiptFor(saved)],
    };
  },
});

function fieldsOf(
  { action: _action, task: _task, offset: _offset, answered, dueAt, blockedBy, ...same }: Input,
  { kind, journal }: ToolContext,
): Fields {
  if (answered && kind.background)
    throw new Fault('invalid_request', 'answered: only the user can answer, in a chat.');
  const answer = answered ? lastRequestIn(journal) : undefined;
  const waits = blockedBy?.flatMap((wait) =>
    Object.entries(wait).flatMap(([key, value]) => (value ? [{ [key]: value }] : [])),
  );
  const checked = Fields.pick({ blockedBy: true }).safeParse({ blockedBy: waits });
  if (!checked.success || (blockedBy?.length && !waits?.length))
    throw new Fault('invalid_request', 'blockedBy: give each a task, a file or a question.');
  const [result, progress] = [same.result, same.progress].map((text) => text && withoutSilence(text));
  return { ...same, ...checked.data, result, progress, answer, dueAt: dueAt === '' ? null : dueAt };
}

function create(ledger: Ledger, input: Input, own: Card | undefined, context: ToolContext): Promise<Card> {
  if (own)
    throw new Fault(
      'invalid_request',
      'A sub-agent makes no cards. Use sessions_spawn, or name the work in your result.',
    );
  if (!input.title) throw new Fault('invalid_request', 'title: a new task needs one.');
  return createCard(ledger, { ...fieldsOf(input, context), title: input.title }, editorOf(context));
}

async function find(ledger: Ledger, { task, name }: Input, own: Card | undefined): Promise<Card> {
  const word = task ?? own?.id ?? name;
  if (!word) throw new Fault('invalid_request', 'task: give its id or name.');
  const card = await ledger.resolve(word);
  if (own && card.id !== own.id && card.parent !== own.id)
    throw new Fault('invalid_request', 'A sub-agent sees only its own card and those that it spawned.');
  return card;
}

async function update(
  ledger: Ledger,
  card: Card,
  input: Input,
  own: Card | undefined,
  context: ToolContext,
): Promise<void> {
  const editor = editorOf(context);
  const fields = fieldsOf(input, context);
  if (card.id !== own?.id || !own.work) {
    // The files that this turn changed go on the card, so that the reviewer sees them as it does a sub-agent's.
    const changed = context.journal
      .slice(context.journal.findLastIndex(({ kind }) => kind === 'message'))
      .flatMap((entry) => (entry.kind === 'result' && entry.changed) || []);
    const noted = fields.result ? ledger.change(card, { files: withFiles(card, changed) }, editor.by) : card;
    return void (await editCard(ledger, noted, fields, editor));
  }

  const { progress, nextStep, result, blockedBy, status, ...others } = fields;
  const refused = Object.entries(others).find(([, value]) => value !== undefined)?.[0];
  if (refused)
    throw new Fault('invalid_request', `${refused}: a sub-agent cannot change the terms of its own task.`);

  // A sub-agent's own card ends only when its run does, so until then the status is kept as a claim.
  const claim = status && isEnding(status) ? (status === 'succeeded' ? status : 'failed') : own.work.claim;
  const claimed = ledger.change(
    card,
    { work: { ...own.work, claim, filed: own.work.filed || Boolean(result) } },
    editor.by,
  );
  await editCard(
    ledger,
    claimed,
    { progress, nextStep, result, blockedBy, status: status === 'blocked' ? status : undefined },
    editor,
  );
}

async function list(
  ledger: Ledger,
  { status, offset = 0 }: Input,
  own: Card | undefined,
  timezone: string,
): Promise<ToolResult> {
  const { user, agent } = ledger;
  const now = user.clock.now();
  const all =
    status && isEnding(status)
      ? await listEnded(user, agent, [status], offset + PAGE + 1)
      : byUrgency(ledger.open, now);
  const cards = all.filter(
    (card) => (!status || card.status === status) && (!own || card.id === own.id || card.parent === own.id),
  );
  const lines = cards
    .slice(offset, offset + PAGE)
    .map((card) => `${card.id}: ${cardLine(card, now, timezone)}`);
  const more = cards.length > offset + PAGE ? [`There are more from offset ${offset + PAGE}.`] : [];
  return { content: [...lines, ...more].join('\n') || 'There are none.' };
}
