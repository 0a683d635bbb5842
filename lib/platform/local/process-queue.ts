import { setMaxListeners } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import { pause, SECOND } from '../clock.ts';
import { errorFields, type Log } from '../log.ts';
import type { Queue, Ring, Shift } from '../platform.ts';

/** After these, the ring is dropped and the session is left to the due sweep. */
const REDELIVERY_DELAYS_MS = [SECOND / 10, SECOND, 5 * SECOND];

export type Consumer = (ring: Ring, shift: Shift) => Promise<void>;

/** Delivers one session's rings one at a time, and different sessions' at once. */
export class ProcessQueue implements Queue {
  readonly #log: Log;
  readonly #waiting = new Map<string, Ring>();
  readonly #working = new Map<string, Promise<void>>();
  readonly #closing = new AbortController();
  #consumer: Consumer | undefined;

  constructor(log: Log) {
    this.#log = log;
    setMaxListeners(0, this.#closing.signal);
  }

  async ring(ring: Ring): Promise<void> {
    const session = JSON.stringify([ring.user, ring.agent, ring.session]);
    this.#waiting.set(session, ring);
    this.#start(session);
  }

  consume(consumer: Consumer): void {
    this.#consumer = consumer;
    for (const session of this.#waiting.keys()) this.#start(session);
  }

  async idle(): Promise<void> {
    while (this.#working.size > 0) await Promise.all(this.#working.values());
  }

  /** Asks the workers to stop, and waits for them. */
  async close(): Promise<void> {
    this.#closing.abort();
    await this.idle();
  }

  #start(session: string): void {
    if (!this.#consumer || this.#working.has(session)) return;
    this.#working.set(session, this.#drain(session, this.#consumer));
  }

  async #drain(session: string, consumer: Consumer): Promise<void> {
    // Whoever rang gets to answer their request first.
    await setImmediate();
    for (let ring = this.#waiting.get(session); ring; ring = this.#waiting.get(session)) {
      this.#waiting.delete(session);
      await this.#deliver(ring, consumer);
    }
    this.#working.delete(session);
  }

  async #deliver(ring: Ring, consumer: Consumer): Promise<void> {
    const { signal } = this.#closing;
    for (const delay of [0, ...REDELIVERY_DELAYS_MS]) {
      if (delay > 0) await pause(delay, signal);
      if (signal.aborted) return;
      try {
        return await consumer(ring, { signal, timeLeftMs: () => Number.POSITIVE_INFINITY });
      } catch (error) {
        this.#log('error', 'ring.failed', { ...ring, ...errorFields(error) });
      }
    }
  }
}
