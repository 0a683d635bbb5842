import { createHash, randomUUID } from 'node:crypto';

export function randomId(): string {
  return randomUUID().replaceAll('-', '');
}

/** The same parts always give the same id, of the same shape as a random one. */
export function derivedId(...parts: (string | number)[]): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 32);
}

/** A number as part of a key, so that keys sort as the numbers do. */
export function sortable(position: number): string {
  return String(position).padStart(10, '0');
}
