import { isDeepStrictEqual } from 'node:util';
import type { Trust } from '../../core/workspace/labels.ts';
import { Fault } from '../../platform/fault.ts';
import { sortable } from '../../platform/ids.ts';
import { put, type Stored, unchanged, type Write } from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { slugOf } from '../../text/text.ts';
import { type Card, Face } from './card.ts';
import { labelsAfter, withFieldLabels } from './labels.ts';
import { assertTransition, isEnding } from './status.ts';
import {
  ChangeRecord,
  type LedgerHead,
  LedgerRecord,
  putCard,
  readEnded,
  readSnapshot,
  rememberSnapshot,
  type Snapshot,
  taskKeys,
} from './store.ts';

const MAX_OPEN = 2000;
const NEW_HEAD: LedgerHead = { revision: '', count: 0, wakes: { day: 0, count: 0 } };

export type NewCard = Omit<
  Card,
  'number' | 'untrustedFields' | 'historyLength' | 'createdAt' | 'updatedAt' | 'endedAt'
>;

/**
 * An agent's cards, and a draft of changes to them. The draft's writes commit together, or fail if another
 * writer got in first.
 */
export class Ledger {
  readonly user: UserScope;
  readonly agent: string;
  readonly head: LedgerHead;
  readonly #stored: Stored<LedgerHead> | undefined;
  readonly #cards: Map<string, Card>;
  /** The stored form of each card that the draft has changed, by id. It is undefined for a new card. */
  readonly #before = new Map<string, Card | undefined>();
  readonly #writes: Write[] = [];

  private constructor(
    user: UserScope,
    agent: string,
    head: Stored<LedgerHead> | undefined,
    { open, recent }: Snapshot,
  ) {
    this.user = user;
    this.agent = agent;
    this.head = { ...(head?.value ?? NEW_HEAD) };
    this.#stored = head;
    this.#cards = new Map([...open, ...recent].map((card) => [card.id, card]));
  }

  static async read(user: UserScope, agent: string): Promise<Ledger> {
    const head = await user.records.get(LedgerRecord, taskKeys.head(agent));
    return new Ledger(user, agent, head, await readSnapshot(user, agent, head));
  }

  /** The open cards, oldest first. */
  get open(): Card[] {
    return [...this.#cards.values()].filter(({ status }) => !isEnding(status));
  }

  /** The ended cards that have been read, most recently ended first. */
  get recent(): Card[] {
    return [...this.#cards.values()]
      .filter(({ status }) => isEnding(status))
      .sort((a, b) => b.number - a.number);
  }

  get isFull(): boolean {
    return this.open.length >= MAX_OPEN;
  }

  /** An upper bound on the number of writes in the draft so far. */
  get size(): number {
    return this.#before.size * 5 + this.#writes.length;
  }

  /** A card as the draft has it, if the card is open or has already been read. */
  peek(id: string): Card | undefined {
    return this.#cards.get(id);
  }

  async find(id: string): Promise<Card | undefined> {
    return this.#cards.get(id) ?? this.#keep(await readEnded(this.user, this.agent, id));
  }

  /** Finds a card by its id, name or title. An open card is preferred to one that has ended. */
  async resolve(word: string): Promise<Card> {
    const slug = slugOf(word);
    const { open } = this;
    const byName = open.filter(
      ({ id, name }) => id === word || name === word || (slug !== '' && slugOf(name) === slug),
    );
    const matches =
      byName.length > 0 || slug === '' ? byName : open.filter(({ title }) => slugOf(title) === slug);
    if (matches.length > 1) {
      const ids = matches.slice(0, 10).map(({ id }) => id);
      throw new Fault(
        'ambiguous_name',
        `${matches.length} open tasks are called "${word}". Give one's id: ${ids.join(', ')}.`,
      );
    }

    const card = matches[0] ?? (slug === '' ? undefined : await this.find(word));
    if (!card) throw new Fault('not_found', `There is no task "${word.slice(0, 200)}".`);
    return card;
  }

  add(draft: NewCard, by: string): Card {
    this.#assertRoom();
    const now = this.user.clock.now();
    const card = {
      ...withFieldLabels(draft),
      number: ++this.head.count,
      historyLength: 0,
      createdAt: now,
      updatedAt: now,
      endedAt: null,
    };
    return this.#save(card, undefined, by);
  }

  /** Takes a card from an export as it is, in the place of any with its id. The caller stores its history. */
  adopt(card: Omit<Card, 'number'>): void {
    const before = this.#cards.get(card.id);
    if (!before && !isEnding(card.status)) this.#assertRoom();
    this.#before.set(card.id, before);
    this.#cards.set(card.id, { ...card, number: ++this.head.count });
  }

  /** Apart from an import and `reopen`, this is the only way in which a card changes. `written` labels any text that it brings. */
  change({ id }: Pick<Card, 'id'>, changes: Partial<NewCard>, by: string, written?: Trust): Card {
    const before = this.#cards.get(id);
    if (!before) throw new Fault('internal', `The task ${id} was changed without being read.`);
    const changed = { ...before, ...changes };
    const card = { ...changed, ...labelsAfter(before, changed, written) };
    assertTransition(before.status, card.status);
    if (isDeepStrictEqual(card, before)) return before;
    const ends = isEnding(card.status) && !isEnding(before.status);
    return this.#save(
      ends ? { ...card, number: ++this.head.count, endedAt: this.user.clock.now() } : card,
      before,
      by,
    );
  }

  /** The one step out of an ending, which the state machine does not allow to anyone but the owner. */
  reopen(ended: Card, by: string): Card {
    this.#assertRoom();
    return this.#save({ ...ended, status: 'ready', error: null, endedAt: null, told: false }, ended, by);
  }

  /** Adds writes that are to be committed together with the draft. */
  also(...writes: Write[]): void {
    this.#writes.push(...writes);
  }

  /** The writes that commit the draft. There are none if nothing has changed. */
  writes(): Write[] {
    if (this.size === 0) return [];
    const { user, agent } = this;
    const revision = user.newId();
    rememberSnapshot(user, agent, revision, this);
    const cards = [...this.#before].flatMap(([id, before]) => {
      const card = this.#cards.get(id);
      return card ? putCard(agent, card, before) : [];
    });
    const head = put(
      LedgerRecord,
      taskKeys.head(agent),
      { ...this.head, revision },
      { expect: unchanged(this.#stored) },
    );
    return [head, ...cards, ...this.#writes];
  }

  #assertRoom(): void {
    if (this.isFull)
      throw new Fault('limit_reached', `An agent can have ${MAX_OPEN} open tasks. Finish or cancel some.`);
  }

  #keep(card: Card | undefined): Card | undefined {
    if (card && !this.#cards.has(card.id)) this.#cards.set(card.id, card);
    return card && this.#cards.get(card.id);
  }

  #save(changed: Card, before: Card | undefined, by: string): Card {
    const at = this.user.clock.now();
    const fields = Face.keyof().options.filter(
      (field) => !isDeepStrictEqual(changed[field], before?.[field]),
    );
    const active = fields.length > 0 || changed.activity !== before?.activity;
    const number = changed.historyLength + Math.sign(fields.length);
    const card = { ...changed, historyLength: number, updatedAt: active ? at : changed.updatedAt };
    if (fields.length > 0) {
      const set = Object.fromEntries(fields.map((field) => [field, card[field]]));
      this.also(
        put(ChangeRecord, taskKeys.history(this.agent, card.id) + sortable(number), { number, at, by, set }),
      );
    }

    if (!this.#before.has(card.id)) this.#before.set(card.id, before);
    this.#cards.set(card.id, card);
    return card;
  }
}
