import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { withOriginRenamed } from '../../core/runs/origin.ts';
import { ownedBy } from '../../core/workspace/owned-by.ts';
import { derivedId, sortable } from '../../platform/ids.ts';
import { BOOKKEEPING, topicUnder } from '../../platform/record-policies.ts';
import { put, recordType, remove, type Stored, type Write } from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { MARK } from '../../text/forgotten.ts';
import { slugOf } from '../../text/text.ts';
import { Card, Change, sourceOf } from './card.ts';
import { withFieldLabels } from './labels.ts';
import { scrubbedCard, scrubbedFace } from './scrub-card.ts';
import { ENDINGS, type Ending, isEnding } from './status.ts';

const RECENT = 20;

/**
 * Every change to an agent's cards replaces this record on condition of its version, so no change can overwrite
 * another.
 */
export const LedgerHead = z.object({
  revision: z.string(),
  /** The last number given to a card. */
  count: z.number(),
  /** How many times the agent has been woken for a card on `day`, which is counted in days from 1970-01-01. */
  wakes: z.object({ day: z.number(), count: z.number() }),
});
export type LedgerHead = z.infer<typeof LedgerHead>;

const root = (agent: string) => `${ownedBy(agent)}task/`;

/** A card moves when it ends, so reading the open ones costs the same however many have ended. */
export const taskKeys = {
  head: (agent: string) => `${root(agent)}head`,
  cards: (agent: string) => `${root(agent)}card/`,
  shelf: (agent: string, shelf: 'open' | Ending) => `${taskKeys.cards(agent)}${shelf}/`,
  card: (agent: string, { status, number }: Card) =>
    taskKeys.shelf(agent, isEnding(status) ? status : 'open') + sortable(number),
  histories: (agent: string) => `${root(agent)}history/`,
  history: (agent: string, id: string) => `${taskKeys.histories(agent)}${id}/`,
  /** The key of the pointer that finds an ended card by its id, name or title. */
  pointer: (agent: string, word: string) => `${root(agent)}ended/${derivedId(slugOf(word))}`,
};

export const LedgerRecord = recordType('ledger', LedgerHead, {
  ...BOOKKEEPING,
  changes: topicUnder('tasks', taskKeys.head),
});

export const CardRecord = recordType(
  'card',
  Card.partial({ untrustedFields: true }).transform(withFieldLabels),
  {
    forget: {
      kind: 'task',
      prefix: taskKeys.cards,
      identify: ({ id, title }) => ({ where: id, title }),
      scrub: scrubbedCard,
      sessionOf: sourceOf,
      emptied: (card) => scrubbedCard(card, (text) => text && MARK),
    },
    restore: 'put-back',
    export: { as: 'tasks', by: 'carrier' },
    // Every change to a card replaces the ledger's head.
    changes: 'none',
    upgrades: [withOriginRenamed],
  },
);

export const ChangeRecord = recordType('card-change', Change, {
  forget: {
    kind: 'task',
    prefix: taskKeys.histories,
    identify: (_, key) => ({ where: key.split('/').at(-2) ?? '' }),
    scrub: (change, scrub) => ({ ...change, set: scrubbedFace(change.set, scrub) }),
  },
  restore: 'put-back',
  export: 'elsewhere',
  changes: 'none',
});

/** Holds the key of a card that has ended. */
export const PointerRecord = recordType('card-pointer', z.string(), BOOKKEEPING);

/** `before` is the card as it is stored. */
export function putCard(agent: string, card: Card, before: Card | undefined): Write[] {
  const [key, old] = [taskKeys.card(agent, card), before && taskKeys.card(agent, before)];
  const words = isEnding(card.status) ? [card.id, card.name, card.title] : [];
  const moved = old !== key || before?.name !== card.name;
  return [
    put(CardRecord, key, card),
    ...(old && old !== key ? [remove(old)] : []),
    ...(moved ? words.map((word) => put(PointerRecord, taskKeys.pointer(agent, word), key)) : []),
  ];
}

/** Reads an ended card by its id, or else the last card to end under that name or title. */
export async function readEnded(user: UserScope, agent: string, word: string): Promise<Card | undefined> {
  const pointer = await user.records.get(PointerRecord, taskKeys.pointer(agent, word));
  const card = pointer && (await user.records.get(CardRecord, pointer.value))?.value;
  // The card may have been renamed since the pointer was written.
  return card && [card.id, card.name, card.title].some((own) => slugOf(own) === slugOf(word))
    ? card
    : undefined;
}

/** Lists ended cards, most recently ended first. Only cards with a number below `before` are listed. */
export async function listEnded(
  user: UserScope,
  agent: string,
  shelves: readonly Ending[],
  limit: number,
  before?: number,
): Promise<Card[]> {
  const pages = shelves.map((shelf) => {
    const prefix = taskKeys.shelf(agent, shelf);
    const after = before === undefined ? undefined : prefix + sortable(before);
    return user.records.list(CardRecord, { prefix, after, limit, reverse: true });
  });
  const cards = (await Promise.all(pages)).flat().map(({ value }) => value);
  return cards.sort((a, b) => b.number - a.number).slice(0, limit);
}

export interface Snapshot {
  /** The open cards, oldest first. */
  open: Card[];
  /** The latest cards to end, most recently ended first. */
  recent: Card[];
}

/** The cards stay valid for as long as the head's revision does, so a turn reads one row however many are open. */
const cache = new LRUCache<string, Snapshot & { revision: string }>({
  maxSize: 32_000_000,
  sizeCalculation: ({ open, recent }) =>
    [...open, ...recent].reduce(
      (sum, { goal, result }) => sum + 2000 + goal.length + (result?.length ?? 0),
      1,
    ),
});

export async function readSnapshot(
  user: UserScope,
  agent: string,
  head: Stored<LedgerHead> | undefined,
): Promise<Snapshot> {
  if (!head) return { open: [], recent: [] };
  const known = cache.get(user.cacheKey(agent));
  if (known?.revision === head.value.revision) return known;

  // The open cards are read first, so a card that ends meanwhile is seen twice and never missed.
  const open = (await user.records.list(CardRecord, { prefix: taskKeys.shelf(agent, 'open') })).map(
    ({ value }) => value,
  );
  const recent = await listEnded(user, agent, ENDINGS, RECENT);
  const snapshot = { open: open.filter(({ id }) => !recent.some((ended) => ended.id === id)), recent };
  rememberSnapshot(user, agent, head.value.revision, snapshot);
  return snapshot;
}

/** This is safe to call before a commit too: if the commit fails, no head ever has the revision. */
export function rememberSnapshot(
  user: UserScope,
  agent: string,
  revision: string,
  { open, recent }: Snapshot,
): void {
  cache.set(user.cacheKey(agent), { revision, open, recent: recent.slice(0, RECENT) });
}
