import { seeded } from '../support/seeded.ts';

/** One of a seed's independent streams. */
export function diceOf(seed, stream) {
  // Neighbouring seeds would otherwise start alike.
  const next = seeded(Math.imul(seed * 64 + stream, 0x9e3779b1));
  const below = (limit) => Math.floor(next() * limit);
  return { below, chance: (share) => next() < share, pick: (items) => items[below(items.length)] };
}
