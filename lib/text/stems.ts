import { stemmer as english } from 'stemmer';
import * as languages from '#languages';
import { foldWord } from './folding.ts';

const MAX_WORD_CHARS = 40;
const MAX_WORDS_KEPT = 50_000;

/** A shorter stem would join words that have nothing in common. */
const LEAST_STEM_CHARS = 3;

/** A word in Latin letters does not say which language it is in, so it gets the stem of each of these. */
const CONTINENTAL = [languages.german, languages.french, languages.spanish];

/** A stemmer that takes more letters than this from such a word has probably mistaken its language. */
const MAX_ENDING_CHARS = 4;

const SPELLED_OUT: Record<string, string> = { ä: 'ae', ö: 'oe', ü: 'ue', ø: 'oe', å: 'aa' };

/** The first script that a folded word has letters of chooses its stemmer. */
const BY_SCRIPT: [RegExp, (word: string) => string][] = [
  [/[іїє]/, (word) => languages.ukrainian()(word)],
  [/\p{sc=Cyrillic}/u, (word) => languages.russian()(word)],
  [/\p{sc=Greek}/u, (word) => languages.greek()(word)],
  // The stemmer expects the feminine ending that folding took away, and no "and" before the article.
  [/\p{sc=Arabic}/u, (word) => languages.arabic()(word.replace(/^و(?=ال...)/, '').replace(/ه$/, 'ة'))],
  [/\p{sc=Devanagari}/u, (word) => languages.hindi()(word)],
  [/\p{sc=Tamil}/u, (word) => languages.tamil()(word)],
];

/** Hebrew writes "and", "the" and its prepositions as the first letters of the next word. */
const HEBREW_PREFIX = /^(?:ו?[בהכלמש]|ו)(?=...)/;

const known = new Map<string, string>();
const knownOthers = new Map<string, string[]>();

function cached<T>(cache: Map<string, T>, word: string, make: (word: string) => T): T {
  const found = cache.get(word);
  if (found !== undefined) return found;
  if (cache.size > MAX_WORDS_KEPT) cache.clear();
  const made = make(word.slice(0, MAX_WORD_CHARS).toWellFormed());
  cache.set(word, made);
  return made;
}

/** The one term that stands for a word in lower case, wherever it is. */
export function stemOf(word: string): string {
  return cached(known, word, makeStem);
}

function makeStem(word: string): string {
  if (/^[a-z0-9]+$/.test(word)) return english(word);
  const folded = foldWord(word);
  const stem = BY_SCRIPT.find(([script]) => script.test(folded))?.[1] ?? english;
  return stem(folded) || folded;
}

/** Further terms that a word may share with its other forms. They are less sure than its stem. */
export function otherStemsOf(word: string): string[] {
  return cached(knownOthers, word, (short) => {
    const stem = stemOf(short);
    // Snowball leaves more of some forms than of others: "музея" gives "музе", and "музей" gives "муз".
    const others = /\p{sc=Latin}/u.test(short)
      ? latinStemsOf(short)
      : [makeStem(stem), stem.replace(HEBREW_PREFIX, '')];
    return [...new Set(others)].filter(
      (other) => other !== stem && other.replace('~', '').length >= LEAST_STEM_CHARS,
    );
  });
}

/** The `~` keeps these stems apart from English ones: German makes "boil" of "boiler". */
function latinStemsOf(word: string): string[] {
  if (/\d/.test(word)) return [];
  // Spanish's stemmer also serves for Italian, but for its plurals.
  const apart = [...CONTINENTAL, ...(word.endsWith('i') ? [languages.italian] : [])]
    .map((stemmer) => foldWord(stemmer()(word)))
    .flatMap((stem) => (word.length - stem.length > MAX_ENDING_CHARS ? [] : `~${stem}`));
  if (!/[äöüøå]/.test(word)) return apart;
  const spelledOut = word.replace(/[äöüøå]/g, (letter) => SPELLED_OUT[letter] ?? letter);
  return [...apart, makeStem(spelledOut), makeStem(languages.german()(word))];
}
