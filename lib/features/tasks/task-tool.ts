import { z } from 'zod';
import { readProfile } from '../../core/accounts/profile.ts';
import { eventType, type RunEvent } from '../../core/runs/events.ts';
import { defineTool, type ToolContext, type ToolResult } from '../../core/runs/tool.ts';
import { Fault } from '../../platform/fault.ts';
import { taskInWords } from './calls-in-words.ts';
import type { Card } from './card.ts';
import { passAnswer } from './chat-answers.ts';
import { type Audience, cardLine, cardText, labelOfAll } from './describe.ts';
import { createCard, type Editor, editCard } from './edit.ts';
import { byUrgency } from './findings.ts';
import { labelOf } from './labels.ts';
import type { Ledger } from './ledger.ts';
import { isEnding } from './status.ts';
import { listEnded } from './store.ts';
import { ledgerOf, ownCard } from './sub-agent.ts';
import { cardFor, fieldsOf, isAnswering, TaskInput } from './task-input.ts';
import { seal } from './transact.ts';
import { withFiles } from './work.ts';

const PAGE = 40;

/** What a sub-agent is told when it sets the ending of its own card. */
const CLAIMED = {
  succeeded: 'Saved. The task will count as done when you end your turn. Give the result as your last reply.',
  failed: 'Saved. The task will count as failed when you end your turn. Say why in your last reply.',
};
const ONLY_ANSWERED = 'No other field was changed. If one must be, do that in a call of its own.';

export function editorOf({ runId, trust, origin, kind }: ToolContext): Editor {
  return { by: `run:${runId}`, trust, runId, origin, inChat: !kind.background };
}

export const TaskEvent = eventType('task', { taskId: z.string(), status: z.string() });

export function receiptFor({ id, status }: Card): RunEvent {
  return TaskEvent.make({ taskId: id, status });
}

export const taskTool = defineTool({
  name: 'task',
  description:
    'Keep task cards, for work that outlasts this turn. Create needs a title. List takes a status, or gives the open ones. A task with criteria is reviewed when you set it to succeeded. Never show the user an id.',
  input: TaskInput,
  effect: 'write',
  profile: 'messaging',
  output: 'trusted',
  async needs(input, context) {
    const { action } = input;
    if (action !== 'update') return [{ capability: 'tasks', act: action === 'create' ? 'note' : 'read' }];
    if (isAnswering(input)) return [{ capability: 'tasks', act: 'draft' }];

    const ledger = await ledgerOf(context);
    const own = ownCard(ledger, context);
    const card = await cardFor(ledger, input, own);
    // A clean sub-agent obeys its card, and text from a web page must not be able to cancel the owner's own card.
    const steers =
      (card.assignee !== null && card.trust === 'trusted') ||
      (input.status === 'cancelled' && labelOf(card, 'title') === 'trusted');
    const act = steers && !own && card.createdBy !== context.runId ? 'instruct' : 'note';
    return [{ capability: 'tasks', act, subject: card.id }];
  },
  inWords: taskInWords,
  async run(input, context) {
    const [ledger, { timezone }] = await Promise.all([ledgerOf(context), readProfile(context.user)]);
    const audience = { ledger, timezone, trust: context.trust };
    const own = ownCard(ledger, context);
    if (input.action === 'list') return list(input, own, audience);
    const card =
      input.action === 'create'
        ? await create(ledger, input, own, context)
        : await cardFor(ledger, input, own);
    if (input.action === 'get') return { content: cardText(card, audience), trust: labelOfAll(ledger, card) };

    const passed = isAnswering(input) ? await passAnswer(ledger, card, input.questions, context) : undefined;
    if (input.action === 'update' && !passed) await update(ledger, card, input, own, context);
    const writes = await seal(ledger);
    const saved = ledger.peek(card.id) ?? card;
    const claim = own?.id === card.id && input.status && isEnding(input.status) ? saved.work?.claim : null;
    const lines = claim ? [CLAIMED[claim]] : [`Saved ${card.id}: ${cardLine(saved, audience)}`];
    if (passed) lines.push(passed.content);
    if (passed && Object.values(fieldsOf(input)).some((value) => value !== undefined))
      lines.push(ONLY_ANSWERED);
    const events = [receiptFor(saved), ...(passed?.events ?? [])];
    return { content: lines.join('\n'), trust: audience.trust, writes, events };
  },
});

function create(
  ledger: Ledger,
  input: TaskInput,
  own: Card | undefined,
  context: ToolContext,
): Promise<Card> {
  if (own)
    throw new Fault(
      'invalid_request',
      'A sub-agent makes no cards. Use sessions_spawn, or name the work in your result.',
    );
  if (!input.title) throw new Fault('invalid_request', 'title: a new task needs one.');
  return createCard(ledger, { ...fieldsOf(input), title: input.title }, editorOf(context));
}

async function update(
  ledger: Ledger,
  card: Card,
  input: TaskInput,
  own: Card | undefined,
  context: ToolContext,
): Promise<void> {
  const editor = editorOf(context);
  const fields = fieldsOf(input);
  if (card.id !== own?.id || !own.work) {
    // The files that this turn changed go on the card, so that the reviewer sees them as it does a sub-agent's.
    const changed = context.journal
      .slice(context.journal.findLastIndex(({ kind }) => kind === 'message'))
      .flatMap((entry) => (entry.kind === 'result' && entry.changed) || []);
    const noted = fields.result
      ? ledger.change(card, { files: withFiles(card, changed) }, editor.by, editor.trust)
      : card;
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
  { status, offset = 0 }: TaskInput,
  own: Card | undefined,
  audience: Audience,
): Promise<ToolResult> {
  const { ledger } = audience;
  const { user, agent } = ledger;
  const now = user.clock.now();
  const all =
    status && isEnding(status)
      ? await listEnded(user, agent, [status], offset + PAGE + 1)
      : byUrgency(ledger.open, now);
  const cards = all.filter(
    (card) => (!status || card.status === status) && (!own || card.id === own.id || card.parent === own.id),
  );
  const lines = cards.slice(offset, offset + PAGE).map((card) => `${card.id}: ${cardLine(card, audience)}`);
  const more = cards.length > offset + PAGE ? [`There are more from offset ${offset + PAGE}.`] : [];
  return { content: [...lines, ...more].join('\n') || 'There are none.', trust: audience.trust };
}
