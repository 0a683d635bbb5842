import { diff3Merge } from 'node-diff3';

/** The merge takes time with the square of the lines that are alike, and it runs on the page's one thread. */
const MAX_LINES = 3000;

export interface Merged {
  text: string;
  /** In so many places both changed the same lines. There the text has both versions, theirs first. */
  clashes: number;
}

/** Merges two edits of one text, line by line. Undefined if it is too long to merge. */
export function merge(base: string, mine: string, theirs: string): Merged | undefined {
  const [own = [], old = [], other = []] = [mine, base, theirs].map((text) => text.split('\n'));
  if (Math.max(own.length, old.length, other.length) > MAX_LINES) return undefined;
  const regions = diff3Merge(own, old, other);
  return {
    text: regions
      .flatMap(({ ok, conflict }) => ok ?? [...(conflict?.b ?? []), ...(conflict?.a ?? [])])
      .join('\n'),
    clashes: regions.filter(({ conflict }) => conflict).length,
  };
}
