/**
 * Replaces each lone surrogate in JSON data with U+FFFD, in keys too, because the API refuses a request that
 * holds one. Data that has none is returned as it is.
 */
export function wellFormed<T>(data: T): T {
  return isWellFormed(data) ? data : JSON.parse(JSON.stringify(data, replaceLoneSurrogates));
}

/** A session sends the same messages and tools many times, and never changes one. */
const checked = new WeakSet<object>();

function isWellFormed(value: unknown): boolean {
  if (typeof value === 'string') return value.isWellFormed();
  if (typeof value !== 'object' || value === null) return true;
  if (Array.isArray(value)) return value.every(isWellFormedItem);
  return Object.entries(value).every(([key, inner]) => key.isWellFormed() && isWellFormed(inner));
}

function isWellFormedItem(item: unknown): boolean {
  if (typeof item !== 'object' || item === null) return isWellFormed(item);
  if (!checked.has(item) && isWellFormed(item)) checked.add(item);
  return checked.has(item);
}

function replaceLoneSurrogates(_key: string, value: unknown): unknown {
  if (typeof value === 'string') return value.toWellFormed();
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key.toWellFormed(), inner]));
}
