import { setTimeout } from 'node:timers/promises';

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export interface Clock {
  /** Returns the time in epoch milliseconds. */
  now(): number;
}

export const realClock: Clock = { now: () => Date.now() };

/** A clock that stands still until it is moved, and never goes back. */
export class SimulatedClock implements Clock {
  #now: number;

  constructor(start: number) {
    this.#now = start;
  }

  now(): number {
    return this.#now;
  }

  moveTo(instant: number): void {
    this.#now = Math.max(this.#now, instant);
  }
}

/** Whether a wait is still on. An end that is further off than the longest wait was set by a clock that was fast. */
export function isWaiting(until: number | null | undefined, now: number, longestMs: number): boolean {
  return typeof until === 'number' && until > now && until - now <= longestMs;
}

export function iso(instant: number): string {
  return new Date(instant).toISOString();
}

export function isoOrNull(instant: number | null): string | null {
  return instant === null ? null : iso(instant);
}

/** Waits in real time, whatever the clock. An abort ends the wait early and is no error. */
export async function pause(ms: number, signal?: AbortSignal): Promise<void> {
  await setTimeout(ms, undefined, { signal }).catch(() => undefined);
}

/** All aborts share this error, because making a new one would capture a stack trace each time. */
const ABORTED = new DOMException('This operation was aborted', 'AbortError');

/** Runs `work` with a signal that aborts with `parent`, after `ms`, or when the work ends. */
export async function withDeadline<T>(
  parent: AbortSignal,
  ms: number,
  work: (signal: AbortSignal, abort: () => void) => Promise<T>,
): Promise<T> {
  // AbortSignal.any is avoided: on Node 20 it leaks into a long-lived parent, and the garbage collector can
  // drop its timeout.
  const controller = new AbortController();
  const abort = () => controller.abort(ABORTED);
  const timer = Number.isFinite(ms) ? globalThis.setTimeout(abort, ms) : undefined;
  parent.addEventListener('abort', abort);
  if (parent.aborted) abort();

  try {
    return await work(controller.signal, abort);
  } finally {
    clearTimeout(timer);
    parent.removeEventListener('abort', abort);
    abort();
  }
}

/** The promise's value, or undefined if the signal aborts first. The work itself goes on. */
export function unlessAborted<T>(signal: AbortSignal, work: Promise<T>): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const giveUp = () => resolve(undefined);
    signal.addEventListener('abort', giveUp);
    if (signal.aborted) giveUp();
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', giveUp));
  });
}
