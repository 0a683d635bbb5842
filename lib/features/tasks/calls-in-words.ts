import { parseTime } from '../../core/accounts/local-time.ts';
import { readProfile } from '../../core/accounts/profile.ts';
import { lineIfCut, onOneLine } from '../../core/runs/call-in-words.ts';
import type { CallInWords, ToolContext } from '../../core/runs/tool.ts';
import { leastTrusted } from '../../core/workspace/labels.ts';
import { isFault } from '../../platform/fault.ts';
import type { Words } from '../../text/words.ts';
import { type Card, END_OF_DAY, MAX_TITLE_CHARS } from './card.ts';
import type { Ledger } from './ledger.ts';
import { agentCalled, handedOver, type SpawnInput, titleFor } from './spawn-input.ts';
import { ledgerOf, ownCard } from './sub-agent.ts';
import { cardFor, isAnswering, type TaskInput } from './task-input.ts';
import { titleOf, type Worded } from './wording.ts';

/** A sub-agent obeys these texts, so the owner is shown as much of each as a message has room for. */
const VALUE_CHARS = 2000;

const TEXTS = ['title', 'goal', 'progress', 'nextStep', 'result'] as const;

const flat = (text: string) => onOneLine(text, VALUE_CHARS);

/** A call that names something that is not there is still described. It fails when it is made. */
function orNothing<T>(finding: Promise<T>): Promise<T | undefined> {
  return finding.catch((error: unknown) =>
    isFault(error, 'not_found', 'ambiguous_name', 'invalid_request') ? undefined : Promise.reject(error),
  );
}

export async function taskInWords(input: TaskInput, context: ToolContext): Promise<CallInWords> {
  const { words } = context;
  const { action, status } = input;
  if (action === 'list') return { text: words.say('task.call_list') };

  const ledger = await ledgerOf(context);
  const card =
    action === 'create' ? undefined : await orNothing(cardFor(ledger, input, ownCard(ledger, context)));
  const title = onOneLine(card?.title ?? input.title ?? '', MAX_TITLE_CHARS);
  const what = isAnswering(input)
    ? 'answer'
    : action === 'update' && status === 'cancelled'
      ? 'cancel'
      : action;
  const heading = title === '' ? words.say('task.call_unknown') : words.say('task.call', { what, title });
  if (what === 'get' || what === 'answer') return described([heading], card, []);

  const texts = TEXTS.flatMap((field) => {
    const value = field === 'title' && !card ? undefined : input[field];
    return value === undefined
      ? []
      : words.say('task.call_field', { field, value: flat(value) || words.say('call.nothing') });
  });
  const waits = await waitLines(ledger, input.blockedBy, words);
  const lines = [
    heading,
    ...(status && what !== 'cancel' ? [words.say('task.call_status', { status })] : []),
    ...(input.priority ? [words.say('task.call_priority', { priority: input.priority })] : []),
    ...(await dueLine(input.dueAt, context)),
    ...texts,
    ...criteriaLines(input, words),
    ...lineIfCut(
      [...TEXTS.map((field) => input[field] ?? ''), words.list(input.criteria ?? [])],
      VALUE_CHARS,
      words,
    ),
  ];
  return described(lines, card, waits);
}

export async function spawnInWords(input: SpawnInput, context: ToolContext): Promise<CallInWords> {
  const { user, words } = context;
  const ledger = await ledgerOf(context);
  const card = ownCard(ledger, context) ? undefined : handedOver(ledger, input);
  const title = onOneLine(card?.title ?? titleFor(input), MAX_TITLE_CHARS);
  const agent = input.agent ? await orNothing(agentCalled(user, input.agent)) : undefined;
  const lines = [
    agent && agent.id !== context.agent
      ? words.say('task.call_hand_over', { title, agent: flat(agent.name) })
      : words.say('task.call_spawn', { title }),
    ...(input.task === title
      ? []
      : [words.say('task.call_field', { field: 'goal', value: flat(input.task) })]),
    ...criteriaLines(input, words),
    ...lineIfCut([input.task, words.list(input.criteria ?? [])], VALUE_CHARS, words),
  ];
  const after = input.after?.length ? input.after.map((task) => ({ task })) : undefined;
  return described(lines, card, await waitLines(ledger, after, words));
}

function described(lines: string[], card: Card | undefined, waits: Worded[]): CallInWords {
  return {
    text: [...lines, ...waits.map(({ text }) => text)].join('\n'),
    trust: leastTrusted([...(card ? [titleOf(card)] : []), ...waits].map(({ trust }) => trust)),
  };
}

function criteriaLines({ criteria }: Pick<TaskInput, 'criteria'>, words: Words): string[] {
  if (!criteria) return [];
  const value = flat(words.list(criteria)) || words.say('call.nothing');
  return [words.say('task.call_field', { field: 'criteria', value })];
}

async function dueLine(dueAt: string | undefined, { user, words }: ToolContext): Promise<string[]> {
  if (dueAt === undefined) return [];
  const at = parseTime(dueAt, (await readProfile(user)).timezone, END_OF_DAY);
  return [
    at === undefined ? words.say('task.call_no_deadline') : words.say('task.call_due', { at: new Date(at) }),
  ];
}

async function waitLines(ledger: Ledger, waits: TaskInput['blockedBy'], words: Words): Promise<Worded[]> {
  const line = (wait: string): Worded => ({ text: words.say('task.call_waits', { wait }), trust: 'trusted' });
  if (waits?.length === 0) return [{ text: words.say('task.call_no_waits'), trust: 'trusted' }];

  const lines: Worded[] = [];
  for (const { task, file, question } of waits ?? []) {
    if (question) lines.push(line(words.say('task.wait_answer', { question: flat(question) })));
    if (file) lines.push(line(words.say('task.wait_file', { path: flat(file) })));
    if (!task) continue;
    const other = await orNothing(ledger.resolve(task));
    const named = other && words.say('task.wait_task', { title: flat(other.title), state: 'waiting' });
    lines.push({
      ...line(named ?? words.say('task.wait_other')),
      trust: other ? titleOf(other).trust : 'trusted',
    });
  }
  return lines;
}
