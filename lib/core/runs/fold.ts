import type { Entry, Journal } from './journal.ts';

/**
 * A reduction over a journal that goes on from where it last stopped, so a long session costs a turn no more than a
 * short one. `step` must leave its argument as it is.
 */
export function fold<T>(initial: T, step: (value: T, entry: Entry) => T): (journal: Journal) => T {
  const reached = new WeakMap<Entry, { length: number; last: Entry | undefined; value: T }>();
  return (journal) => {
    const [first] = journal;
    if (!first) return initial;
    const known = reached.get(first);
    const from = known && journal[known.length - 1] === known.last ? known : { length: 0, value: initial };
    const value = journal.slice(from.length).reduce(step, from.value);
    reached.set(first, { length: journal.length, last: journal.at(-1), value });
    return value;
  };
}
