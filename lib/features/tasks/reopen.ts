import { Fault } from '../../platform/fault.ts';
import type { Card, Change, Wait } from './card.ts';
import { theOwner } from './edit.ts';
import type { WaitInput } from './fields.ts';
import { handleOf } from './labels.ts';
import type { Ledger } from './ledger.ts';
import { isEnding } from './status.ts';
import { ChangeRecord, taskKeys } from './store.ts';
import { setWaits } from './waits.ts';

const CHANGES_SEARCHED = 20;

/** One transaction holds the task and this many of those that waited for it. */
const MAX_WAITING = 10;

/**
 * Undoes an ending, which only the owner may do. The task waits again for what it waited for, and so do the tasks that
 * waited for it and have not begun.
 */
export async function reopen(ledger: Ledger, ended: Card): Promise<Card> {
  if (!isEnding(ended.status)) return ended;
  if (ended.parent !== null)
    throw new Fault(
      'illegal_transition',
      `"${handleOf(ended)}" was a step of another task, and stays ended.`,
    );

  const owner = theOwner(ledger);
  const [last, before] = await changesOfWaits(ledger, ended);
  const waits = last?.set.status === ended.status ? (before?.set.blockedBy ?? []) : [];
  // The owner did not write these waits, so their text has the card's label.
  const editor = { ...owner, trust: ended.trust };
  const card = await setWaits(ledger, ledger.reopen(ended, owner.by), waits.flatMap(toInput), editor);

  const touchedSince = ledger.open.filter(({ updatedAt }) => updatedAt >= (ended.endedAt ?? 0));
  const size = ledger.size;
  for (const other of touchedSince.filter(({ status }) => status === 'ready' || status === 'blocked')) {
    if (ledger.size - size >= 6 * MAX_WAITING) break;
    if (other.id !== card.id && (await waitedFor(ledger, other, card.id))) waitAgain(ledger, other, card.id);
  }
  return card;
}

/** The latest changes to what a card waits for, newest first. */
async function changesOfWaits({ user, agent }: Ledger, { id }: Card): Promise<Change[]> {
  const range = { prefix: taskKeys.history(agent, id), reverse: true, limit: CHANGES_SEARCHED };
  const changes = await user.records.list(ChangeRecord, range);
  return changes.map(({ value }) => value).filter(({ set }) => set.blockedBy !== undefined);
}

/** A sub-agent and an approval ended with the task, so they are not waited for again. */
function toInput(wait: Wait): WaitInput[] {
  if (wait.kind === 'answer') return [{ question: wait.question }];
  if (wait.kind === 'file') return [{ file: wait.path }];
  return wait.kind === 'task' ? [{ task: wait.id }] : [];
}

const isFor = (id: string) => (wait: Wait) => wait.kind === 'task' && wait.id === id;

async function waitedFor(ledger: Ledger, card: Card, id: string): Promise<boolean> {
  if (card.blockedBy.some(isFor(id))) return true;
  const changes = await changesOfWaits(ledger, card);
  // Any change since then must be code's. One that the owner or the agent made stands.
  const at = changes.findIndex(({ set }) => set.blockedBy?.some(isFor(id)));
  return at > 0 && changes.slice(0, at).every(({ by }) => by === 'system');
}

function waitAgain(ledger: Ledger, card: Card, id: string): void {
  const others = card.blockedBy.filter((wait) => !isFor(id)(wait));
  const blockedBy: Wait[] = [...others, { kind: 'task', id, state: 'waiting' }];
  const news = card.news.filter((text) => !text.includes(id));
  ledger.change(card, { status: 'blocked', blockedBy, news }, 'system');
}
