import { setMaxListeners } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import pLimit from 'p-limit';
import { pause, SECOND } from '../clock.ts';
import { errorFields, type Log } from '../log.ts';
import { type AnyRing, type Consumer, groupOf, isBackground, QUICK, type Queue } from '../platform.ts';

/** After these, the ring is dropped and the session is left to the due sweep. */
const REDELIVERY_DELAYS_MS = [SECOND / 10, SECOND, 5 * SECOND];

/** Chats are never held back. Quick jobs only compute, so more at once would gain nothing; the rest wait on a model. */
const QUICK_AT_ONCE = 2;
const SLOW_AT_ONCE = 32;

/** Delivers one group's rings one at a time, and different groups' at once. Rings that are alike merge. */
export class ProcessQueue implements Queue {
  readonly #log: Log;
  readonly #waiting = new Map<string, Map<string, AnyRing>>();
  readonly #working = new Map<string, Promise<void>>();
  readonly #closing = new AbortController();
  readonly #limits = { quick: pLimit(QUICK_AT_ONCE), slow: pLimit(SLOW_AT_ONCE) };
  #consumer: Consumer | undefined;

  constructor(log: Log) {
    this.#log = log;
    setMaxListeners(0, this.#closing.signal);
  }

  async ring(ring: AnyRing): Promise<void> {
    const group = groupOf(ring);
    const waiting = this.#waiting.get(group) ?? new Map<string, AnyRing>();
    this.#waiting.set(group, waiting.set('key' in ring ? ring.key : '', ring));
    this.#start(group);
  }

  consume(consumer: Consumer): void {
    this.#consumer = consumer;
    for (const group of this.#waiting.keys()) this.#start(group);
  }

  async idle(): Promise<void> {
    while (this.#working.size > 0) await Promise.all(this.#working.values());
  }

  /** Asks the workers to stop, and waits for them. */
  async close(): Promise<void> {
    this.#closing.abort();
    await this.idle();
  }

  #start(group: string): void {
    if (!this.#consumer || this.#working.has(group)) return;
    this.#working.set(group, this.#drain(group, this.#consumer));
  }

  async #drain(group: string, consumer: Consumer): Promise<void> {
    // Whoever rang gets to answer their request first.
    await setImmediate();
    const waiting = this.#waiting.get(group) ?? new Map<string, AnyRing>();
    // A Map's iterator also reaches what is added meanwhile.
    for (const [key, ring] of waiting) {
      waiting.delete(key);
      await this.#deliver(ring, consumer);
    }
    this.#waiting.delete(group);
    this.#working.delete(group);
  }

  #inTurn(ring: AnyRing, work: () => Promise<void>): Promise<void> {
    if ('session' in ring && !isBackground(ring.session)) return work();
    return this.#limits['lane' in ring && ring.lane === QUICK ? 'quick' : 'slow'](async () => {
      await setImmediate();
      if (!this.#closing.signal.aborted) await work();
    });
  }

  async #deliver(ring: AnyRing, consumer: Consumer): Promise<void> {
    const { signal } = this.#closing;
    for (const delay of [0, ...REDELIVERY_DELAYS_MS]) {
      if (delay > 0) await pause(delay, signal);
      if (signal.aborted) return;
      try {
        return await this.#inTurn(ring, () =>
          consumer(ring, { signal, timeLeftMs: () => Number.POSITIVE_INFINITY }),
        );
      } catch (error) {
        this.#log('error', 'ring.failed', { ...ring, ...errorFields(error) });
      }
    }
  }
}
