const scripts = (...names: string[]) => names.map((name) => `\\p{scx=${name}}`).join('');

/** These scripts put no spaces between words, so a phrase may start or end anywhere in them. */
const UNSPACED = scripts('Han', 'Hiragana', 'Katakana', 'Thai', 'Lao', 'Khmer', 'Myanmar', 'Tibetan');

/** A Korean word carries its particles at its end, and so does a foreign word in Korean text. */
const HANGUL = '\\p{sc=Hangul}';

const WORD_CHARACTER = `(?![${UNSPACED}${HANGUL}])[\\p{L}\\p{Nd}]`;
const STARTS_A_WORD = new RegExp(`^${WORD_CHARACTER}`, 'u');
const ENDS_A_WORD = new RegExp(`${WORD_CHARACTER}\\p{M}*$`, 'u');
const STARTS_IN_HANGUL = new RegExp(`^${HANGUL}`, 'u');

/** Spaces, and any Markdown emphasis around them, with at most one line end. */
const GAP = '[*_`~]{0,3}(?:[^\\S\\n]+|[^\\S\\n]*\\n[^\\S\\n]*)[*_`~]{0,3}';

/** A terminal's colour code ends in a letter, which is no part of the word after it. */
const COLOUR_CODE = '\\x1b\\[[\\d;]{0,20}m';

/** An accent, or the rest of a Korean syllable, makes the last letter another one. */
const SAME_LAST_LETTER = '(?![\\p{Mn}\\p{Mc}\\u1160-\\u11ff])';

/**
 * Folds text to one letter case and one normal form, keeping its accents. Folding a text gives the same result
 * as folding its parts, so a position can be traced back. Signs such as ™ and ² are not spelled out, because
 * that would lengthen the word before them.
 */
export function fold(text: string): string {
  return text
    .replace(/[^\p{So}\p{No}]{1,10000}/gu, (run) => run.normalize('NFKD'))
    .toLowerCase()
    .replace(/i\u0307|[ςß’]|\ufe0e|\ufe0f/g, (found) => SAME_AS[found] ?? '');
}

const SAME_AS: Record<string, string> = { 'i\u0307': 'i', ς: 'σ', ß: 'ss', '’': "'" };

/** Finds a phrase in folded text, as whole words where the script has words. */
export function phrasePattern(phrase: string): RegExp {
  const folded = fold(phrase).trim();
  const body = folded
    .split(/\n\s*/)
    .map((line) => line.trim().split(/\s+/).map(escaped).join(GAP))
    .join('\\s+');

  const before = STARTS_A_WORD.test(folded)
    ? `(?<!${WORD_CHARACTER}\\p{M}{0,4}(?<!${COLOUR_CODE}))`
    : STARTS_IN_HANGUL.test(folded)
      ? `(?<!${HANGUL})`
      : '';
  // "Don" is in "Don's", but not in "don't".
  const after = ENDS_A_WORD.test(folded) ? `(?!${WORD_CHARACTER}|'t\\b)` : '';
  return new RegExp(before + body + SAME_LAST_LETTER + after, 'gu');
}

/** Returns a test for the phrase in a name. Names join their words with punctuation, as in `locker-code.md`. */
export function isInName(phrase: string): (name: string) => boolean {
  const pattern = phrasePattern(phrase);
  return (name) => [name, name.replace(/[-_./]/g, ' ')].some((form) => fold(form).search(pattern) >= 0);
}

function escaped(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
}
