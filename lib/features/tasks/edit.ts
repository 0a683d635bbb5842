import { isDeepStrictEqual } from 'node:util';
import { requireAgent } from '../../core/accounts/agents.ts';
import { readTime } from '../../core/accounts/local-time.ts';
import { readProfile } from '../../core/accounts/profile.ts';
import type { RunOrigin } from '../../core/runs/origin.ts';
import { MAIN_SESSION } from '../../core/runs/sessions.ts';
import type { Trust } from '../../core/workspace/labels.ts';
import { MINUTE } from '../../platform/clock.ts';
import { Fault } from '../../platform/fault.ts';
import { noteUnanswered, takeAnswer } from './answers.ts';
import { type Card, END_OF_DAY, nameFor, questionsOf } from './card.ts';
import { end, stopWork, submit } from './endings.ts';
import { type Fields, keyless } from './fields.ts';
import { handleOf } from './labels.ts';
import type { Ledger, NewCard } from './ledger.ts';
import { assertTransition, isEnding, type Status } from './status.ts';
import { setWaits } from './waits.ts';

/** Who is changing a card. */
export interface Editor {
  by: string;
  trust: Trust;
  /** The id of the run, if a model is making the change. */
  runId?: string;
  /** The change is made in a chat, so the owner is there to be asked, even in quiet hours. */
  inChat?: boolean;
  origin: RunOrigin;
}

export function theOwner({ user, agent }: Ledger): Editor {
  return {
    by: 'user',
    trust: 'trusted',
    origin: { replyTo: { agent, session: MAIN_SESSION }, budgetGroup: user.newId(), agents: [agent] },
  };
}

export const BLANK = {
  goal: '',
  status: 'ready',
  priority: 'normal',
  dueAt: null,
  progress: null,
  nextStep: null,
  result: null,
  error: null,
  blockedBy: [],
  answer: null,
  criteria: [],
  maxRounds: 3,
  assignee: null,
  inferred: false,
  verdicts: [],
  files: [],
  activity: null,
  parent: null,
  depth: 1,
  spawned: 0,
  timeLimitMs: 60 * MINUTE,
  work: null,
  runs: 0,
  news: [],
  told: false,
  links: [],
  askAgainAt: null,
  askedAgain: false,
} satisfies Partial<NewCard>;

export async function createCard(
  ledger: Ledger,
  given: Fields & { title: string },
  editor: Editor,
  more: Partial<NewCard> = {},
): Promise<Card> {
  const { by, trust, runId = null, origin } = editor;
  const fields = runId ? keyless(given) : given;
  const id = more.id ?? `task_${ledger.user.newId().slice(0, 12)}`;
  const names = { id, name: nameFor(fields.title) || id, title: fields.title };
  const plain = await plainFields(ledger, fields);
  const card = ledger.add(
    {
      ...BLANK,
      ...names,
      ...plain,
      createdBy: runId,
      origin: { ...origin, sends: undefined, followUps: undefined },
      trust,
      ...more,
    },
    by,
  );
  return applyWaitsAndStatus(ledger, card, fields, editor);
}

/** Only the fields that are given change, so two writers to one card keep each other's work. */
export async function editCard(ledger: Ledger, card: Card, given: Fields, editor: Editor): Promise<Card> {
  const fields = editor.runId ? keyless(given) : given;
  if (fields.status) assertTransition(card.status, fields.status);
  if (card.status === 'reviewing' && fields.criteria?.length === 0 && !fields.status)
    throw new Fault(
      'illegal_transition',
      `The task "${handleOf(card)}" is under review. To end that, set its status.`,
    );
  if (editor.runId) assertModelMay(card, fields);

  const plain = await plainFields(ledger, fields);
  const reassigns = plain.assignee !== undefined && plain.assignee !== card.assignee;
  if (reassigns && (card.work || isEnding(card.status)))
    throw new Fault(
      'illegal_transition',
      `The task "${handleOf(card)}" is ${card.status}, so its assignee cannot change.`,
    );

  const status = reassigns && plain.assignee && card.status === 'running' ? 'ready' : card.status;
  const edited = ledger.change(card, { ...plain, status }, editor.by, editor.trust);
  return applyWaitsAndStatus(ledger, edited, fields, editor);
}

const TERMS = ['title', 'goal', 'criteria', 'maxRounds'] as const;

/** A model whose work is reviewed may not change the terms of the review, or pass its own result. */
function assertModelMay(card: Card, fields: Fields): void {
  const { status, result } = fields;
  const term = TERMS.find(
    (field) => fields[field] !== undefined && !isDeepStrictEqual(fields[field], card[field]),
  );
  if (term && card.criteria.length > 0)
    throw new Fault('invalid_request', `${term}: only the user can change that on a task that has criteria.`);
  if (card.status === 'reviewing' && (result !== undefined || (status && status !== 'cancelled')))
    throw new Fault(
      'illegal_transition',
      `The task "${handleOf(card)}" is under review. Wait for the verdict.`,
    );
  if (card.criteria.length > 0 && isEnding(card.status) && result !== undefined)
    throw new Fault(
      'illegal_transition',
      `The task "${handleOf(card)}" has ended, and its result was reviewed as it stands.`,
    );
}

async function plainFields({ user }: Ledger, fields: Fields): Promise<Partial<NewCard>> {
  const { status: _status, blockedBy: _waits, answer: _answer, dueAt, timeLimitMinutes, ...same } = fields;
  if (same.assignee) await requireAgent(user, same.assignee);
  const deadline = async (text: string) =>
    readTime('dueAt', text, (await readProfile(user)).timezone, END_OF_DAY);
  const converted = {
    dueAt: typeof dueAt === 'string' ? await deadline(dueAt) : dueAt,
    timeLimitMs: timeLimitMinutes && timeLimitMinutes * MINUTE,
  };
  return Object.fromEntries(
    Object.entries({ ...same, ...converted }).filter(([, value]) => value !== undefined),
  );
}

async function applyWaitsAndStatus(
  ledger: Ledger,
  before: Card,
  { status, blockedBy, answer }: Fields,
  editor: Editor,
): Promise<Card> {
  if (status && status !== 'blocked' && [blockedBy ?? []].flat().length > 0)
    throw new Fault(
      'invalid_request',
      `status: a task that waits for something is blocked, and cannot be ${status}.`,
    );

  let card = before;
  if (answer !== undefined) card = takeAnswer(ledger, card, { text: answer, by: editor.by });
  const asked = questionsOf(card);
  if (blockedBy !== undefined) card = await setWaits(ledger, card, [blockedBy ?? []].flat(), editor);
  // What the card was to wait for may be there already, and then it is not blocked.
  const settled = status === card.status || (status === 'blocked' && [blockedBy ?? []].flat().length > 0);
  if (status && !settled) card = await setStatus(ledger, card, status, editor);
  card = noteUnanswered(ledger, card, asked);
  const interrupted = card.status !== before.status && card.work?.runId !== editor.runId;
  return interrupted ? stopWork(ledger, card) : card;
}

async function setStatus(ledger: Ledger, card: Card, status: Status, { by, runId }: Editor): Promise<Card> {
  assertTransition(card.status, status);
  if (status === 'blocked')
    throw new Fault(
      'invalid_request',
      'blockedBy: say what the task waits for: a task, a file or a question.',
    );
  if (status === 'running' && card.assignee)
    throw new Fault(
      'illegal_transition',
      `The task "${handleOf(card)}" has an assignee, and starts by itself once it is ready.`,
    );

  // When the owner says that a task has succeeded, it ends. When a model does, any criteria are reviewed first.
  if (status === 'reviewing' || (status === 'succeeded' && runId && card.criteria.length > 0)) {
    if (card.criteria.length === 0)
      throw new Fault('invalid_request', 'criteria: a task needs some to be reviewed.');
    if (!card.result)
      throw new Fault('invalid_request', 'result: give one, to be reviewed against the criteria.');
    return submit(ledger, card, by);
  }
  return isEnding(status)
    ? end(ledger, card, { status, by })
    : ledger.change(card, { status, blockedBy: [] }, by);
}
