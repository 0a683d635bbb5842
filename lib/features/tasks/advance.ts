import { leastTrusted } from '../../core/workspace/labels.ts';
import { DAY } from '../../platform/clock.ts';
import { byPriority, type Card, type Wait } from './card.ts';
import { end, errorOf } from './endings.ts';
import type { Ledger } from './ledger.ts';
import { isEnding } from './status.ts';
import { lift, newsOfSuccess } from './waits.ts';
import { wakeFor } from './wakes.ts';
import { startWork } from './work.ts';

const MAX_RUNNING = 5;

/** A model could otherwise wake itself for ever, by finishing one task to free the next. */
const MAX_WAKES_A_DAY = 50;
const MAX_CARDS_IN_A_WAKE = 8;

/**
 * Does what follows from the cards as they stand, until the draft has `room` writes. It looks at state and
 * not at events, so whatever it leaves undone is found again. Returns whether it got to the end.
 */
export async function advance(ledger: Ledger, room: number): Promise<boolean> {
  for (let size = -1; size < ledger.size; ) {
    size = ledger.size;
    for (const { id } of ledger.open) {
      if (ledger.size >= room) return false;
      const card = ledger.peek(id);
      if (card && (card.parent || card.status === 'blocked')) await followRelatedCards(ledger, card);
    }
  }

  for (const card of ledger.open
    .filter(({ status, assignee, work }) => status === 'ready' && assignee && !work)
    .sort(byPriority)) {
    if (ledger.open.filter(({ work }) => work).length >= MAX_RUNNING) break;
    if (ledger.size >= room) return false;
    await startWork(ledger, card);
  }

  return wakeForReady(ledger, room);
}

async function followRelatedCards(ledger: Ledger, card: Card): Promise<void> {
  const parent = card.parent === null ? undefined : await ledger.find(card.parent);
  if (parent && isEnding(parent.status)) {
    const error = await errorOf(ledger, 'parent_ended', { status: parent.status });
    return void (await end(ledger, card, { status: 'cancelled', by: 'system', error }));
  }

  const ended: [Wait, Card][] = [];
  for (const wait of card.blockedBy) {
    const other =
      wait.kind === 'child' || (wait.kind === 'task' && wait.state === 'waiting')
        ? await ledger.find(wait.id)
        : undefined;
    if (other && isEnding(other.status)) ended.push([wait, other]);
  }
  const failedWaits = [
    ...card.blockedBy.filter((wait) => wait.kind === 'task' && wait.state !== 'waiting'),
    ...ended.filter(([wait, { status }]) => wait.kind === 'task' && status !== 'succeeded'),
  ];

  // The card's parent is waiting for it, and is the one to decide what to do instead.
  if (parent && failedWaits.length > 0) {
    const error = await errorOf(ledger, 'blocker_failed');
    return void (await end(ledger, card, { status: 'failed', by: 'system', error }));
  }
  if (ended.length > 0) passOnEndings(ledger, card, ended);
}

/**
 * `ended` pairs each wait with the card that it waited for, which has ended. Each of these waits is lifted, or
 * marked as one that will never lift.
 */
function passOnEndings(ledger: Ledger, card: Card, ended: [Wait, Card][]): void {
  const freed = ended.filter(([wait, { status }]) => wait.kind === 'child' || status === 'succeeded');
  const succeeded = freed.flatMap(([wait, other]) => (wait.kind === 'task' ? other : []));
  const news = succeeded.map(newsOfSuccess);
  const blockedBy = card.blockedBy.map((wait): Wait => {
    const status = ended.find(([one]) => one === wait)?.[1].status;
    return wait.kind === 'task' && (status === 'failed' || status === 'cancelled')
      ? { ...wait, state: status }
      : wait;
  });
  const marked = ledger.change(
    card,
    { blockedBy, trust: leastTrusted([card, ...succeeded].map(({ trust }) => trust)) },
    'system',
  );
  if (freed.length > 0)
    lift(
      ledger,
      marked,
      freed.map(([wait]) => wait),
      news,
      'system',
    );
}

/** A card with no assignee may be the owner's to do, so the agent is woken to decide. Its reply closes nothing. */
function wakeForReady(ledger: Ledger, room: number): boolean {
  const { user, head } = ledger;
  const day = Math.floor(user.clock.now() / DAY);
  for (;;) {
    const waiting = ledger.open.filter(
      ({ status, assignee, news }) => status === 'ready' && !assignee && news.length > 0,
    );
    const count = head.wakes.day === day ? head.wakes.count : 0;
    const [first] = waiting;
    if (!first || count >= MAX_WAKES_A_DAY) return true;

    // One run takes the cards of one conversation, and untrusted text taints no other card's run.
    const cards = waiting
      .filter(
        ({ origin, trust }) =>
          trust === first.trust && origin.replyTo.session === first.origin.replyTo.session,
      )
      .slice(0, MAX_CARDS_IN_A_WAKE);
    if (ledger.size + cards.length > room) return false;

    const taken = cards.slice(0, Math.max(1, Math.floor((room - ledger.size) / 5)));
    ledger.also(...wakeFor(ledger, first, taken));
    head.wakes = { day, count: count + 1 };
    for (const card of taken) ledger.change(card, { news: [] }, 'system');
  }
}
