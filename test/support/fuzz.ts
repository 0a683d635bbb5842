import fc from 'fast-check';
import { Fault } from '../../lib/platform/fault.ts';

const numRuns = Number(process.env.FUZZ_RUNS ?? 100);
const seed = Number(process.env.FUZZ_SEED ?? 2026);

/** Asserts that a property holds. `weight` is how many runs of a plain property one of its runs costs. */
export function holds(arbitraries, property, weight = 1) {
  fc.assert(
    fc.property(...arbitraries, (...values) => void property(...values)),
    { seed, numRuns: Math.ceil(numRuns / weight) },
  );
}

const AWKWARD = [
  ' ',
  '  ',
  '\n',
  '\r\n',
  '\r',
  '\t',
  '\0',
  '\u00a0',
  '\u2028',
  '\ufeff',
  '😀',
  '\ud83d',
  '日',
  'é',
];

/** Text that is mostly a parser's own pieces, which chance alone would never put together. */
export function soupOf(pieces, maxLength = 12) {
  const piece = fc.oneof(
    { weight: 12, arbitrary: fc.constantFrom(...pieces) },
    { weight: 2, arbitrary: fc.constantFrom(...AWKWARD) },
    fc.string({ maxLength: 3 }),
  );
  return fc.array(piece, { maxLength, size: 'max' }).map((parts) => parts.join(''));
}

export const word = fc.stringMatching(/^w[a-z]{3,8}q$/);

/** Undefined if it is refused with this code. Any other error is a failure. */
export function unlessRefused(code, parse) {
  try {
    return parse();
  } catch (error) {
    if (error instanceof Fault && error.code === code) return undefined;
    throw error;
  }
}
