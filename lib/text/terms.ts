import { stemmer } from 'stemmer';

/** Scripts that are written without spaces, or whose words carry their particles. */
const UNSPACED = '\\p{scx=Han}\\p{scx=Hiragana}\\p{scx=Katakana}\\p{sc=Hangul}\\p{sc=Thai}';
const LETTER = '[\\p{L}\\p{M}\\p{N}]';
const RUN = new RegExp(`(?:(?=${LETTER})[${UNSPACED}])+|(?:(?![${UNSPACED}])${LETTER})+`, 'gu');
const UNSPACED_START = new RegExp(`^[${UNSPACED}]`, 'u');
const MAX_WORD_CHARS = 40;
const MAX_STEMS_KEPT = 50_000;

export const STOP_WORDS = new Set(
  `a about after again all also am an and any anything are as at be because been before being both but by can could d
  did didn do does doesn doing don each for from had has have having he hello her here hers herself hey hi him himself
  his how i if in into is isn it its itself just ll m many may me might more most much my myself no nor not of off oh ok
  okay on once only or other our ours out over own please re s same she should so some such t than thank thanks that the
  their theirs them then there these they this those through to too under until up us ve very was wasn we were what when
  where which while who whom whose why will with would yeah yes you your yours
  什么 怎么 么样 哪些 哪个 哪里 多少 是什 为什 我们 你们 他们 这个 那个 一下 可以 请问 你好 谢谢 好的 有什 没有
  です ます した して ません ですか すか から まで こと これ それ ください`.split(/\s+/),
);

const stems = new Map<string, string>();

function stem(word: string): string {
  const known = stems.get(word);
  if (known !== undefined) return known;
  if (stems.size > MAX_STEMS_KEPT) stems.clear();
  const made = stemmer(word.slice(0, MAX_WORD_CHARS));
  stems.set(word, made);
  return made;
}

/** Words, and runs of unspaced text, in lower case, with accents off Latin letters and full-width forms made plain. */
function runsOf(text: string): string[] {
  const lower = text.toLowerCase();
  if (/^[\t\n -~]*$/.test(lower)) return lower.match(/[a-z0-9]+/g) ?? [];
  const plain = lower.normalize('NFKD').replace(/(?<=\p{sc=Latin})\p{M}+/gu, '');
  return plain.normalize('NFC').toLowerCase().match(RUN) ?? [];
}

function isUnspaced(run: string): boolean {
  return run.charCodeAt(0) > 0x7f && UNSPACED_START.test(run);
}

export function pairsOf(characters: string[]): string[] {
  return characters.slice(1).map((character, index) => characters[index] + character);
}

/**
 * The terms by which texts are compared. Tombstones store digests of them, so they must never change; search has
 * looser ones, in search-terms.ts. Words are stemmed as English. Unspaced text gives each character and each pair.
 */
export function termsOf(text: string): string[] {
  return runsOf(text).flatMap((run) => (isUnspaced(run) ? [...run, ...pairsOf([...run])] : stem(run)));
}

/** The terms that say what a text is about: no stop words, and no single characters out of a longer run. */
export function keyTermsOf(text: string): Set<string> {
  const terms = new Set<string>();
  for (const run of runsOf(text)) {
    const characters = isUnspaced(run) ? [...run] : [];
    for (const word of characters.length > 1 ? pairsOf(characters) : [run]) {
      if (!STOP_WORDS.has(word)) terms.add(characters.length > 0 ? word : stem(word));
    }
  }
  return terms;
}

/** The Jaccard similarity of two sets of terms: 0 if they have nothing in common, and 1 if they are equal. */
export function overlap(a: Set<string>, b: Set<string>): number {
  let shared = 0;
  for (const term of a) if (b.has(term)) shared++;
  return shared === 0 ? 0 : shared / (a.size + b.size - shared);
}

/** Texts that differ only in letter case, punctuation, spacing or word endings have the same wording. */
export function wordingOf(text: string): string {
  return termsOf(text).join(' ');
}

/**
 * Words that can come or go with no change to a fact about the user. "On", "off", "before" and "not" are not
 * among them.
 */
const FILLER = /\b(?:(?:the )?user(?:['’]s)?|a|an|the|i|my|am|is|are)\b|[我的]/gi;

/** The wording of a statement, without its filler. */
export function gistOf(text: string): string {
  return wordingOf(text.replace(FILLER, ''));
}

/** Splits a text into sentences. Joining them gives the original text. */
export function sentencesOf(text: string): string[] {
  return text === '' ? [] : text.split(/(?<=[.!?।؟]["'”’)]?\s|[。！？](?![”’」』）])|[。！？][”’」』）])/);
}

export function isMostlyLatin(text: string): boolean {
  const letters = text.match(/\p{L}/gu)?.length ?? 0;
  // One character of an unspaced script says about as much as a short word.
  const others = (text.match(/[^\P{L}\p{sc=Latin}]/gu)?.length ?? 0) * 3;
  return letters > 0 && others <= letters;
}
