import { AFTER_NAMES, type Shape, STANDING_ALONE } from './credential-shapes.ts';

/** Stands where a credential was left out. It has no words, so it reads the same in every language. */
export const KEY_MARK = '[🔑 •••]';

/** A value that its name gave away is also looked for where it stands alone, if it is long enough to be no word. */
const MIN_REPEATED_CHARS = 12;
const MAX_REPEATED_VALUES = 20;

export interface Credential extends Omit<Shape, 'pattern' | 'accepts'> {
  value: string;
  start: number;
}

/** Finds the credentials of known shapes, in the order of the text. Its time is linear in the text's length. */
export function credentialsIn(text: string): Credential[] {
  const found = [...STANDING_ALONE, ...AFTER_NAMES].flatMap((shape) => matchesOf(shape, text));
  const all = [...found, ...repeatsOf(found, text)].sort(
    (a, b) => a.start - b.start || b.value.length - a.value.length,
  );

  const apart: Credential[] = [];
  for (const one of all) {
    const last = apart.at(-1);
    if (!last || one.start >= last.start + last.value.length) apart.push(one);
    // A vendor's token after a header's name matches twice, and each match knows something of it.
    else if (one.start === last.start) last.place = one.place ?? last.place;
  }
  return apart;
}

/** Puts a mark in the place of each credential but those in `kept`. Lines keep their numbers, and so their labels. */
export function withoutCredentials(text: string, kept: ReadonlySet<string> = new Set()): string {
  const parts: string[] = [];
  let end = 0;
  for (const { start, value } of credentialsIn(text).filter((one) => !kept.has(one.value))) {
    parts.push(text.slice(end, start), KEY_MARK, value.replace(/[^\n]+/g, ''));
    end = start + value.length;
  }
  return parts.join('') + text.slice(end);
}

/** A pattern ends with its `value` group, or is the value as a whole. */
function matchesOf({ pattern, accepts, ...known }: Shape, text: string): Credential[] {
  // Few texts have a match, and `matchAll` would copy the pattern for each.
  if (text.search(pattern) < 0) return [];
  return [...text.matchAll(pattern)].flatMap(({ 0: whole, index, groups }) => {
    const value = groups?.value ?? whole;
    if (accepts && !accepts(value)) return [];
    const place = groups?.place ?? known.place;
    return { ...known, place, value, start: index + whole.length - value.length };
  });
}

function repeatsOf(found: Credential[], text: string): Credential[] {
  const long = found.filter(({ value }) => value.length >= MIN_REPEATED_CHARS);
  const distinct = new Map(long.map((one) => [one.value, one]));
  return [...distinct.values()].slice(0, MAX_REPEATED_VALUES).flatMap((one) => {
    const repeats: Credential[] = [];
    for (let at = text.indexOf(one.value); at >= 0; at = text.indexOf(one.value, at + one.value.length))
      repeats.push({ ...one, start: at });
    return repeats;
  });
}
