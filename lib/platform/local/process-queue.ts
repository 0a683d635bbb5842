import { setMaxListeners } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import { pause, SECOND } from '../clock.ts';
import { fairLimit } from '../fair-limit.ts';
import { errorFields, type Log } from '../log.ts';
import { type AnyRing, type Consumer, groupOf, MAX_SHARE, type Queue, shareOf } from '../platform.ts';

/** After the last of these retries, the ring is dropped and its work is left to the due sweep. */
const REDELIVERY_DELAYS_MS = [SECOND / 10, SECOND, 5 * SECOND];

/**
 * Limits on concurrent background work. Chats are never held back. Jobs get low limits because they keep this
 * thread busy, while a run mostly waits on the model.
 */
const AT_ONCE = {
  quick: { total: 4, each: 2 },
  jobs: { total: 32, each: 4 },
  runs: { total: 200, each: MAX_SHARE },
};

/**
 * Delivers each group's rings one at a time, and different groups' rings concurrently. Waiting duplicates are merged.
 */
export class ProcessQueue implements Queue {
  readonly #log: Log;
  readonly #waiting = new Map<string, Map<string, AnyRing>>();
  readonly #working = new Map<string, Promise<void>>();
  readonly #closing = new AbortController();
  readonly #limits = {
    quick: fairLimit(AT_ONCE.quick),
    jobs: fairLimit(AT_ONCE.jobs),
    runs: fairLimit(AT_ONCE.runs),
  };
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
    // The code that rang gets to answer its request first.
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
    const share = shareOf(ring);
    if ('session' in ring && share === undefined) return work();
    const limit = this.#limits['session' in ring ? 'runs' : share === undefined ? 'quick' : 'jobs'];
    return limit(share ?? ring.user, async () => {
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
        // Closing cuts work short, and the next start takes it up.
        if (!signal.aborted) this.#log('error', 'ring.failed', { ...ring, ...errorFields(error) });
      }
    }
  }
}
