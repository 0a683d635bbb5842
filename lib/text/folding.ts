import { chineseTables } from '#languages';

/** Letters that Unicode does not take apart, and what people type in their place. */
const PLAIN_LETTERS = pairsIn(
  'ß ss|æ ae|œ oe|ø o|ł l|đ d|ð d|þ th|ı i|ħ h|ŧ t|ŋ n|ə e|ǝ e|ɛ e|ɔ o|ɓ b|ɗ d|ƙ k|ƴ y|' +
    'ς σ|ё е|ѐ е|ѝ и|ґ г|ך כ|ם מ|ן נ|ף פ|ץ צ|ٱ ا|ى ي|ی ي|ک ك|ة ه|ە ه|ہ ه',
);

/**
 * Marks that people leave out: accents, and the vowel points of Arabic, Hebrew and Syriac. The marks of Indic
 * scripts, Thai and kana make another word and stay, as do those of Cyrillic letters such as й.
 */
const OPTIONAL_MARKS = /(?<=[\p{sc=Latin}\p{sc=Greek}\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\d])\p{M}+/gu;

/** A mark that is left on a Cyrillic letter after composing only shows the stress. */
const STRESS = /(?<=\p{sc=Cyrillic})\p{M}+/gu;

/** The zeros of the Arabic, Persian, Devanagari and Bengali digits. */
const ZEROS = [0x660, 0x6f0, 0x966, 0x9e6];

let simplified: Map<string, string> | undefined;

function pairsIn(table: string): Map<string, string> {
  return new Map(
    table.split('|').map((pair) => {
      const [from = '', to = from] = pair.split(' ');
      return [from, to];
    }),
  );
}

/** A word in lower case, as it would be typed on the plainest keyboard of its script. */
export function foldWord(word: string): string {
  const bare = word.normalize('NFD').replace(OPTIONAL_MARKS, '').normalize('NFC').replace(STRESS, '');
  return bare.replace(/[^a-z0-9]/gu, (letter) => PLAIN_LETTERS.get(letter) ?? plainDigit(letter));
}

function plainDigit(character: string): string {
  const code = character.charCodeAt(0);
  const zero = ZEROS.find((one) => code >= one && code <= one + 9);
  return zero === undefined ? character : String(code - zero);
}

/** The Simplified form of a character. It never depends on the neighbours, so a query and a line always agree. */
export function foldCharacter(character: string): string {
  simplified ??= simplifiedForms();
  return simplified.get(character) ?? character;
}

function simplifiedForms(): Map<string, string> {
  const tables = chineseTables().map(pairsIn);
  const convert = (character: string) => tables.reduce((from, table) => table.get(from) ?? from, character);
  // A Simplified form may be a variant itself: 麼 gives 么, which Taiwan writes for 幺.
  return new Map(tables.flatMap((table) => [...table.keys()]).map((one) => [one, convert(convert(one))]));
}
