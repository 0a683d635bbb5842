import { SECOND } from '../../platform/clock.ts';
import { errorFields } from '../../platform/log.ts';
import { oneAtATime } from '../../platform/one-at-a-time.ts';
import { put, type Stored, unchanged, type Write } from '../../platform/record-type.ts';
import type { TransactionOptions } from '../../platform/table.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { putEvents, type RunEvent } from './events.ts';
import { type Epoch, type Head, HeadRecord, NEW_HEAD, type Turn } from './head.ts';
import {
  type Entry,
  EntryRecord,
  type Journal,
  readJournal,
  releaseJournal,
  rememberJournal,
  trustOf,
} from './journal.ts';
import { keys, type SessionRef } from './keys.ts';
import { expiryIn } from './origin.ts';

/** A lease is shorter than a queue message's visibility, so that a redelivery after a crash finds the lease over. */
const LEASE_MS = 35 * SECOND;
export const RENEWAL_MS = 10 * SECOND;

/** Another worker has the session now. The only right thing to do is to stop. */
export class LeaseLost extends Error {
  override readonly name = 'LeaseLost';
}

/** What a step saves, all at once. */
export interface Progress {
  /** Entries to append to the journal. An opening, which must come first, starts a new epoch. */
  entries?: Entry[];
  /** Null ends the turn. */
  turn?: Turn | null;
  epoch?: 'spoiled' | 'ended';
  heard?: number;
  events?: RunEvent[];
  writes?: Write[];
}

function joined(first: Progress, second: Progress): Progress {
  return {
    ...first,
    ...second,
    entries: [...(first.entries ?? []), ...(second.entries ?? [])],
    events: [...(first.events ?? []), ...(second.events ?? [])],
    writes: [...(first.writes ?? []), ...(second.writes ?? [])],
  };
}

/** The right to append to one session. Its writes go one at a time, each fenced by the head's version. */
export class Lease {
  readonly user: UserScope;
  readonly ref: SessionRef;
  /** The session's last worker did not crash. */
  readonly isFirstClaim: boolean;
  #head: Head;
  #version: string;
  #journal: Journal = [];
  /** A step that waits to be saved with the next, and the session as it will then be. */
  #staged: { progress: Progress; head: Head; journal: Journal } | undefined;
  readonly #serially = oneAtATime();

  private constructor(user: UserScope, ref: SessionRef, head: Head, version: string) {
    this.user = user;
    this.ref = ref;
    this.isFirstClaim = head.fruitlessClaims === 1;
    this.#head = head;
    this.#version = version;
  }

  /** Returns undefined if another worker claimed the session first, or if one of the `conditions` fails. */
  static async claim(
    user: UserScope,
    ref: SessionRef,
    stored: Stored<Head> | undefined,
    conditions: Write[],
  ): Promise<Lease | undefined> {
    const before = stored?.value ?? NEW_HEAD;
    const head = {
      ...before,
      leaseUntil: user.clock.now() + LEASE_MS,
      fruitlessClaims: before.fruitlessClaims + 1,
    };
    const claim = put(HeadRecord, keys.head(ref), head, { expect: unchanged(stored) });
    const result = await user.records.commit([claim, ...conditions], { transient: true });
    return result.ok ? new Lease(user, ref, head, result.version) : undefined;
  }

  get head(): Head {
    return this.#staged?.head ?? this.#head;
  }

  get journal(): Journal {
    return this.#staged?.journal ?? this.#journal;
  }

  async loadJournal(): Promise<void> {
    this.#journal = await readJournal(this.user, this.ref, this.#head.epoch);
  }

  /** Returns false, with nothing saved, if a condition of the step's own writes failed. */
  save(step: Progress): Promise<boolean> {
    return this.#serially(async () => {
      const progress = this.#staged ? joined(this.#staged.progress, step) : step;
      const { entries = [], events = [], writes = [] } = progress;
      const { changes, journal } = this.#after(progress);
      const [{ epoch }, before] = [changes, this.#head.epoch];
      const expiresAt = expiryIn(this.ref, this.user);
      const appended = epoch
        ? entries.map((entry, index) => {
            const key = keys.entry(this.ref, epoch.id, epoch.length - entries.length + index);
            return put(EntryRecord, key, entry, { expiresAt });
          })
        : [];

      if (!(await this.#write(changes, events, [...appended, ...writes]))) return false;
      this.#staged = undefined;
      this.#journal = journal;
      if (epoch?.length === journal.length) rememberJournal(this.user, epoch, journal);
      // An epoch that has ended, or a background run's, is seldom read again, and would push the chats' out of the cache.
      const isRunOver = expiresAt !== undefined && !this.#head.turn;
      if (before && (isRunOver || before.id !== this.#head.epoch?.id)) releaseJournal(this.user, before);
      return true;
    });
  }

  /**
   * Saves `progress` in one transaction with the step that `next` takes, which sees it as saved already. If that step
   * fails or saves nothing, `progress` is saved alone, and the loop comes to the step again.
   */
  async saveWithNext(progress: Progress, next: () => Promise<void>): Promise<boolean> {
    const { changes, journal } = this.#after(progress);
    const eventCount = this.#head.eventCount + (progress.events?.length ?? 0);
    this.#staged = { progress, journal, head: { ...this.#head, ...changes, eventCount } };
    await next().catch((error: unknown) => this.user.log('warn', 'step.put_off', errorFields(error)));
    if (!this.#staged) return true;
    this.#staged = undefined;
    return this.save(progress);
  }

  /** Publishes events without saving a step, and extends the lease. */
  async publish(events: RunEvent[]): Promise<void> {
    const last = events.at(-1)?.type;
    const changes = last === 'text' || last === 'reset' ? { streamed: last === 'text' } : {};
    await this.#serially(() => this.#write(changes, events, []));
  }

  /** After a `clean` release, the claim does not count as a crash. */
  async release({ clean }: { clean: boolean }): Promise<void> {
    const changes = { leaseUntil: null, ...(clean && { fruitlessClaims: 0 }) };
    await this.#serially(() => this.#write(changes, [], [], { transient: true }));
  }

  #after({ entries = [], turn, epoch: fate, heard }: Progress) {
    const epoch = this.#epochAfter(entries, fate);
    const journal = epoch ? [...(epoch.id === this.#head.epoch?.id ? this.#journal : []), ...entries] : [];
    const changes = {
      epoch,
      fruitlessClaims: 0,
      streamed: false,
      ...(turn !== undefined && { turn }),
      ...(heard && { heard }),
    };
    return { changes, journal };
  }

  #epochAfter(entries: Entry[], fate: Progress['epoch']): Epoch | null {
    const current = this.#head.epoch;
    const activeAt = this.user.clock.now();
    const taintedAt = trustOf(entries) === 'untrusted' ? activeAt : undefined;
    if (entries[0]?.kind === 'opening') {
      const id = this.user.newId();
      return {
        id,
        conversation: current?.conversation ?? id,
        since: entries[0].since,
        length: entries.length,
        activeAt,
        taintedAt,
        spoiled: false,
      };
    }

    if (!current || fate === 'ended') return null;
    const spoiled = current.spoiled || fate === 'spoiled';
    return {
      ...current,
      length: current.length + entries.length,
      activeAt,
      taintedAt: current.taintedAt ?? taintedAt,
      spoiled,
    };
  }

  async #write(
    changes: Partial<Head>,
    events: RunEvent[],
    writes: Write[],
    options?: TransactionOptions,
  ): Promise<boolean> {
    const now = this.user.clock.now();
    const key = keys.head(this.ref);
    const head = { ...this.#head, leaseUntil: now + LEASE_MS, ...changes };
    const runId = (head.turn ?? this.#head.turn)?.runs[0].id;
    const batch = runId && events.length > 0 ? [putEvents(runId, head.eventCount, events, now)] : [];
    head.eventCount = head.turn ? head.eventCount + events.length : 0;

    const fenced = put(HeadRecord, key, head, {
      expect: { version: this.#version },
      expiresAt: expiryIn(this.ref, this.user),
    });
    const result = await this.user.records.commit([fenced, ...batch, ...writes], options);
    if (!result.ok && result.failedKeys.includes(key)) throw new LeaseLost();
    if (!result.ok) return false;

    this.#head = head;
    this.#version = result.version;
    return true;
  }
}
