import { isSilence, mayBeSilence } from '../../text/silence.ts';
import type { RunEvent } from './events.ts';
import type { Lease } from './lease.ts';

/** Each batch is a table write. The first comes sooner, as the user is waiting for it. */
const FIRST_BATCH_MS = 40;
const BATCH_MS = 200;

/** The other half of this surrogate may come in the next piece of text. */
const HALF_A_PAIR = /[\ud800-\udbff]/;

/** Publishes one step's text in batches, as it arrives. */
export class TextStream {
  /** Separates this step's text from that of the steps before. */
  readonly #prefix: string;
  readonly #lease: Lease;
  readonly #step: number;
  /** Disables unknown links when the context is tainted. It is given only whole words, so that no link is split. */
  readonly #sanitise: ((text: string) => string) | undefined;
  #unsent = '';
  #begun = false;
  #timer: NodeJS.Timeout | undefined;
  #sending: Promise<void> = Promise.resolve();
  #closed = false;

  constructor(lease: Lease, step: number, prefix: string, sanitise?: (text: string) => string) {
    this.#sanitise = sanitise;
    this.#lease = lease;
    this.#step = step;
    this.#prefix = prefix;
  }

  add(text: string): void {
    this.#unsent += text;
    this.#timer ??= setTimeout(() => this.#send(), this.#begun ? BATCH_MS : FIRST_BATCH_MS);
  }

  /** Returns the text that is still unpublished, to be saved with the step or dropped with it. */
  async close(): Promise<RunEvent[]> {
    this.#closed = true;
    clearTimeout(this.#timer);
    await this.#sending;
    return !this.#begun && isSilence(this.#unsent) ? [] : this.#take(this.#unsent.length);
  }

  #send(): void {
    const events = this.#take(this.#sendableLength());
    this.#sending = events.length > 0 ? this.#lease.publish(events) : Promise.resolve();
    // After a failure nothing more is sent, and `close` throws it.
    this.#sending.then(
      () => {
        this.#timer = undefined;
        if (!this.#closed && events.length > 0 && this.#unsent !== '') this.add('');
      },
      () => undefined,
    );
  }

  #sendableLength(): number {
    const text = this.#unsent;
    if (!this.#begun && mayBeSilence(text)) return 0;
    if (this.#sanitise) return Math.max(text.lastIndexOf(' '), text.lastIndexOf('\n')) + 1;
    return HALF_A_PAIR.test(text.slice(-1)) ? text.length - 1 : text.length;
  }

  #take(length: number): RunEvent[] {
    const ready = this.#unsent.slice(0, length).toWellFormed();
    if (ready === '' || (!this.#begun && ready.trim() === '')) return [];
    const text = (this.#begun ? '' : this.#prefix) + (this.#sanitise?.(ready) ?? ready);
    this.#begun = true;
    this.#unsent = this.#unsent.slice(length);
    return [{ type: 'text', step: this.#step, text }];
  }
}
