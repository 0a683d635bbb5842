import { diff3Merge } from 'node-diff3';

/** The merge takes time with the square of the lines that are alike, and it runs on the page's one thread. */
const MAX_LINES = 3000;

const LIST_ITEM = /^\s*(?:[-*+]|\d+[.)]) /;

export interface Merged {
  text: string;
  /** In so many places both changed the same lines. There the text has both versions, theirs first. */
  clashes: number;
}

/** Merges two edits of one text, line by line. Undefined if it is too long to merge. */
export function merge(base: string, mine: string, theirs: string): Merged | undefined {
  const texts = [mine, base, theirs].map((text) => text.split('\n'));
  if (texts.some(({ length }) => length > MAX_LINES)) return undefined;
  const repeated = new Set(texts.flatMap((lines) => lines.filter((line, at) => lines.indexOf(line) < at)));
  const [own = [], old = [], other = []] = texts.map((lines) => withPlaces(lines, repeated));

  let clashes = 0;
  const lines = diff3Merge(own, old, other).flatMap(({ ok, conflict }) => {
    if (!conflict) return ok ?? [];
    const { a, o, b } = conflict;
    const joined = besideEachOther(a, o, b) ?? besideEachOther(b, o, a);
    if (!joined) clashes++;
    return joined ?? [...b, ...a];
  });
  return { text: lines.map((line) => line.replace(/\n.*/s, '')).join('\n'), clashes };
}

/** A repeated list item takes along the line that it stands under, so that Monday's is never taken for Tuesday's. */
function withPlaces(lines: string[], repeated: Set<string>): string[] {
  const indentOf = (line: string) => (LIST_ITEM.test(line) ? line.search(/\S/) : -1);
  return lines.map((line, at) => {
    if (!repeated.has(line) || indentOf(line) < 0) return line;
    const parent = lines.slice(0, at).findLast((one) => one.trim() !== '' && indentOf(one) < indentOf(line));
    return `${line}\n${parent ?? ''}`;
  });
}

/** The library also calls it a conflict when one side only adds lines next to those that the other changes. */
function besideEachOther(changed: string[], old: string[], longer: string[]): string[] | undefined {
  const extra = longer.length - old.length;
  const holdsOldAt = (start: number) => old.every((line, at) => longer[start + at] === line);
  if (old.length === 0 || extra <= 0) return undefined;
  if (holdsOldAt(0)) return [...changed, ...longer.slice(old.length)];
  return holdsOldAt(extra) ? [...longer.slice(0, extra), ...changed] : undefined;
}
