import { createHash, randomUUID, timingSafeEqual } from 'node:crypto';

export function randomId(): string {
  return randomUUID().replaceAll('-', '');
}

/** The same parts always give the same id, of the same shape as a random one. */
export function derivedId(...parts: (string | number)[]): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 32);
}

/** Compares in a time that does not depend on where the two differ. */
export function isSameSecret(given: string, expected: string): boolean {
  return timingSafeEqual(Buffer.from(derivedId(given)), Buffer.from(derivedId(expected)));
}

/** A number as part of a key, so that keys sort as the numbers do. */
export function sortable(position: number): string {
  return String(position).padStart(10, '0');
}

let made = 0;

/** Sorts by time, and within one process by the order of making, even while the clock stands still. */
export function timeOrderedId(now: number): string {
  made = (made + 1) % 36 ** 5;
  return now.toString(36).padStart(9, '0') + made.toString(36).padStart(5, '0') + randomId().slice(0, 10);
}

/** Names this process in what it holds, so that the next one on an exclusive platform knows what was left behind. */
export const THIS_PROCESS = randomId();
