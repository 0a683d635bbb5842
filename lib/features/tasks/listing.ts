import { fold } from '../../text/phrase.ts';
import type { Card } from './card.ts';
import type { Ledger } from './ledger.ts';
import { ENDINGS, type Status } from './status.ts';
import { listEnded } from './store.ts';

/** A search reads ended cards this many at a time, and gives up after so many rounds. */
const SEARCH = { batch: 500, rounds: 20 };

export interface Listing {
  status?: Status | 'open' | 'ended';
  /** Words that must all be in a card's title, goal or result. */
  q?: string;
  limit: number;
  /** The last card of the page before. */
  after: { part: 'open' | 'ended'; number: number };
}

/** The open cards and then the ended ones: at least one more than a page holds, if there are that many. */
export async function listCards(
  { user, agent, open }: Ledger,
  { status, q = '', limit, after }: Listing,
): Promise<Card[]> {
  const words = fold(q).split(/\s+/).filter(Boolean);
  const matches = ({ title, goal, result }: Card) => {
    const text = words.length > 0 ? fold([title, goal, result ?? ''].join('\n')) : '';
    return words.every((word) => text.includes(word));
  };
  const isWanted = (card: Card) =>
    (!status || status === 'open' || card.status === status) && card.number > after.number && matches(card);
  const cards = after.part === 'open' ? open.filter(isWanted) : [];

  const shelves = ENDINGS.filter((ending) => !status || status === 'ended' || status === ending);
  let before = after.part === 'ended' ? after.number : undefined;
  for (let round = 0; round < SEARCH.rounds && cards.length <= limit; round++) {
    const size = words.length > 0 ? SEARCH.batch : limit + 1 - cards.length;
    const ended = await listEnded(user, agent, shelves, size, before);
    cards.push(...ended.filter(matches));
    if (ended.length < size) break;
    before = ended.at(-1)?.number;
  }
  return cards;
}
