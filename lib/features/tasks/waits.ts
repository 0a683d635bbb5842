import { leastTrusted } from '../../core/workspace/labels.ts';
import { assertPath } from '../../core/workspace/paths.ts';
import { Workspace } from '../../core/workspace/workspace.ts';
import { Fault, isFileFault } from '../../platform/fault.ts';
import { shortened } from '../../text/text.ts';
import type { Card, Wait } from './card.ts';
import type { Editor } from './edit.ts';
import type { WaitInput } from './fields.ts';
import { handleOf, hasText, labelOf } from './labels.ts';
import type { Ledger } from './ledger.ts';
import { newQuestion, postQuestions } from './questions.ts';
import { assertTransition } from './status.ts';

const MAX_NEWS = 30;
export const NEWS_CHARS = 5000;

/** Replaces what a card waits for. What is there already is not waited for, and wakes nobody. */
export async function setWaits(
  ledger: Ledger,
  card: Card,
  inputs: WaitInput[],
  editor: Editor,
): Promise<Card> {
  if (inputs.length > 0) assertTransition(card.status, 'blocked');
  const waits = new Map<string, Wait>();
  for (const input of inputs) {
    const wait = await waitFor(ledger, card, typeof input === 'string' ? { task: input } : input, editor);
    if (wait) waits.set(JSON.stringify(wait.kind === 'answer' ? wait.question : wait), wait);
  }
  const blockedBy = [...waits.values()];

  const texts = blockedBy.filter(hasText);
  const added = texts.filter((wait) => !card.blockedBy.includes(wait));
  const written = leastTrusted([
    added.length > 0 ? editor.trust : 'trusted',
    added.length < texts.length ? labelOf(card, 'blockedBy') : 'trusted',
  ]);
  const asked = added.filter((wait) => wait.kind === 'answer');
  const status = blockedBy.length > 0 ? 'blocked' : card.status === 'blocked' ? 'ready' : card.status;
  const afresh = asked.length > 0 ? { askAgainAt: null, askedAgain: false } : {};
  const waiting = ledger.change(card, { status, blockedBy, ...afresh }, editor.by, written);
  await postQuestions(ledger, waiting, asked, { runId: editor.runId, wanted: editor.inChat });
  return waiting;
}

async function waitFor(
  ledger: Ledger,
  card: Card,
  input: Exclude<WaitInput, string>,
  { origin }: Editor,
): Promise<Wait | undefined> {
  if ('question' in input) {
    const known = card.blockedBy.find((wait) => wait.kind === 'answer' && wait.question === input.question);
    return known ?? newQuestion(ledger.user, origin.replyTo, input.question);
  }

  if ('file' in input) {
    const path = input.file.replace(/^(\.\/)+/, '');
    assertPath(path);
    return (await findFile(ledger, card, path))
      ? undefined
      : { kind: 'file', path, since: ledger.user.clock.now() };
  }

  const other = await ledger.resolve(input.task);
  const { id, status } = other;
  if (status === 'succeeded') {
    const now = ledger.peek(card.id) ?? card;
    const withSuccessNews = {
      news: withNews(now, newsOfSuccess(other)),
      trust: leastTrusted([now.trust, other.trust]),
    };
    return void (card.assignee && !card.work && ledger.change(card, withSuccessNews, 'system'));
  }

  const cycle = routeBetween(ledger, id, card.id);
  if (cycle) {
    const names = [card.id, ...cycle]
      .flatMap((step) => ledger.peek(step) ?? [])
      .map(handleOf)
      .join(' → ');
    throw new Fault(
      'dependency_cycle',
      `"${handleOf(card)}" cannot wait for "${handleOf(other)}": that would be a cycle, ${names}.`,
    );
  }
  return { kind: 'task', id, state: status === 'failed' || status === 'cancelled' ? status : 'waiting' };
}

/** Finds a chain of waits from one card to another. A sub-agent's card will wait for its children, so they count. */
function routeBetween(ledger: Ledger, from: string, to: string): string[] | undefined {
  const children = ledger.open.filter(({ parent }) => parent !== null);
  const cameFrom = new Map<string, string | undefined>([[from, undefined]]);
  // A Map's iterator also reaches what is added meanwhile.
  for (const [id] of cameFrom) {
    const waits = ledger.peek(id)?.blockedBy.filter((wait) => wait.kind === 'task') ?? [];
    for (const next of [...waits, ...children.filter(({ parent }) => parent === id)]) {
      if (!cameFrom.has(next.id)) cameFrom.set(next.id, id);
    }
  }
  if (!cameFrom.has(to)) return undefined;

  const route: string[] = [];
  for (let id: string | undefined = to; id; id = cameFrom.get(id)) route.unshift(id);
  return route;
}

/** The file's path as it was saved, in any letter case, in the workspace of the card's agent or of its assignee. */
export async function findFile(
  { user, agent }: Ledger,
  { assignee }: Card,
  path: string,
): Promise<string | undefined> {
  const plain = (name: string) => name.normalize('NFC').toLowerCase();
  const look = async (
    workspace: Workspace,
    folder: string,
    [name, ...rest]: string[],
  ): Promise<string | undefined> => {
    const wanted = plain(`${folder && `${folder}/`}${name}${rest.length > 0 ? '/' : ''}`);
    for await (const { key } of workspace.list(folder, { shallow: true })) {
      const found =
        plain(key) === wanted && (rest.length > 0 ? await look(workspace, key.slice(0, -1), rest) : key);
      if (found) return found;
    }
    return undefined;
  };

  for (const owner of new Set([agent, assignee ?? agent])) {
    const found = await look(new Workspace(user, owner), '', path.split('/')).catch((error: unknown) =>
      isFileFault(error) ? undefined : Promise.reject(error),
    );
    if (found) return found;
  }
  return undefined;
}

export function newsOfSuccess({ id, title, result }: Card): string {
  return `The task that it waited for, "${title}" (${id}), is done.${result ? ` Its result: ${result}` : ''}`;
}

export function withNews({ news }: Card, ...added: string[]): string[] {
  return [...news, ...added.map((text) => shortened(text, NEWS_CHARS))].slice(-MAX_NEWS);
}

/** Takes waits off a card. When the last one goes, the card becomes ready. */
export function lift(ledger: Ledger, { id }: Card, lifted: Wait[], news: string[], by: string): Card {
  const card = ledger.peek(id);
  if (!card) throw new Fault('internal', `The task ${id} was freed without being read.`);
  const blockedBy = card.blockedBy.filter((wait) => !lifted.includes(wait));
  const status = blockedBy.length > 0 ? 'blocked' : 'ready';
  return ledger.change(card, { blockedBy, status, news: withNews(card, ...news) }, by);
}

/** Reads the ended cards that these still wait for, so that `peek` finds every card that one of them names. */
export async function readBlockers(ledger: Ledger, cards: Card[]): Promise<void> {
  const ids = cards.flatMap(({ blockedBy }) =>
    blockedBy.flatMap((wait) => (wait.kind === 'task' ? wait.id : [])),
  );
  for (const id of new Set(ids)) await ledger.find(id);
}

/** The card that a wait is for, if it is for one and that has been read. */
export function blockerOf(ledger: Ledger, wait: Wait): Card | undefined {
  return wait.kind === 'task' || wait.kind === 'child' ? ledger.peek(wait.id) : undefined;
}
