import { foldCharacter } from './folding.ts';
import { otherStemsOf, stemOf } from './stems.ts';
import { pairsOf, STOP_WORDS } from './terms.ts';

/** Scripts that are written without spaces, or whose words carry their particles. */
const UNSPACED =
  '\\p{scx=Han}\\p{scx=Hiragana}\\p{scx=Katakana}\\p{sc=Hangul}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}';
const LETTER = '[\\p{L}\\p{M}\\p{N}]';
const RUN = new RegExp(`(?:(?=${LETTER})[${UNSPACED}])+|(?:(?![${UNSPACED}])${LETTER}|\u00ad)+`, 'gu');
const UNSPACED_START = new RegExp(`^[${UNSPACED}]`, 'u');
const ASCII = /^[\t\n -~]*$/;

/** Soft hyphens, joiners, variation selectors, Arabic's stretching stroke, the ʻokina, and the dot of a small İ. */
const UNTYPED = /[\u00ad\u0640\u02bb]|\u200d|\p{Variation_Selector}|(?<=i)\u0307/gu;

/** The commonest words of other languages, where they mean nothing in English. */
const OTHER_STOP_WORDS = new Set(
  `der das dem ein eine einen einem und ist sind ich du wir sie es mein meine nicht zu im vom zum zur auf für von wann
  wie wo wer le les une et est je il elle nous vous mes au aux dans avec que qui quand où el las una unos y mi por para
  qué cuándo dónde cómo de di che è и в во на с со у к по о из за не что как где когда это я мы ты вы он она мой моя
  什幺 怎幺 幺样`.split(/\s+/),
);

/** Words that are common in English, and rare in the languages whose stems a line might also need. */
const ENGLISH = new Set(
  `the and you your it is are were be been to of for with that this what when where who why how which my i we he she they
  his their have has had did does at from about not but can would`.split(/\s+/),
);
const ENGLISH_SHARE = 0.1;

/** Words, and runs of unspaced text, in lower case and with full-width and half-width forms made plain. */
function runsOf(text: string): string[] {
  if (ASCII.test(text)) return text.toLowerCase().match(/[a-z0-9]+/g) ?? [];
  return text.normalize('NFKC').toLowerCase().replace(UNTYPED, '').match(RUN) ?? [];
}

function isUnspaced(run: string): boolean {
  return run.charCodeAt(0) > 0x7f && UNSPACED_START.test(run);
}

const isStopWord = (word: string) => STOP_WORDS.has(word) || OTHER_STOP_WORDS.has(word);
const charactersOf = (run: string) => [...run].map(foldCharacter);

/**
 * The terms of a text, for the index and for queries alike. A word gives its stem, which depends on nothing around
 * it. Unspaced text gives each character and each pair, so that a word is found wherever it starts.
 */
export function searchTermsOf(text: string): string[] {
  return runsOf(text).flatMap((run) => {
    if (!isUnspaced(run)) return stemOf(run);
    const characters = charactersOf(run);
    return [...characters, ...pairsOf(characters)];
  });
}

/** The terms that say what a text is about: no stop words, and no single characters out of a longer run. */
export function searchKeysOf(text: string): Set<string> {
  const terms = new Set<string>();
  for (const run of runsOf(text)) {
    if (isUnspaced(run)) {
      const characters = charactersOf(run);
      for (const term of characters.length > 1 ? pairsOf(characters) : characters)
        if (!isStopWord(term)) terms.add(term);
    } else if (!isStopWord(run)) terms.add(stemOf(run));
  }
  return terms;
}

/** The words that get further terms. In text that is plainly English, those in ASCII need none. */
function inflectedIn(text: string): string[] {
  const words = runsOf(text).filter((run) => !isUnspaced(run));
  const isEnglish = words.filter((word) => ENGLISH.has(word)).length >= words.length * ENGLISH_SHARE;
  return words.filter((word) => !isStopWord(word) && !(isEnglish && ASCII.test(word)));
}

/** The less sure terms of a text, by which "Häuser" and "Haus" find each other. */
export function looseTermsOf(text: string): string[] {
  return inflectedIn(text).flatMap(otherStemsOf);
}

/** Maps each term by which a word of the query may be found to the stem of that word. */
export function formsOf(query: string): Map<string, string> {
  const keys = searchKeysOf(query);
  // A query of nothing but common words is taken as it stands.
  const own = keys.size > 0 ? [...keys] : searchTermsOf(query);
  return new Map([
    ...inflectedIn(query).flatMap((word) => otherStemsOf(word).map((term) => [term, stemOf(word)] as const)),
    ...own.map((term) => [term, term] as const),
  ]);
}

/** The stems of the query's words that a text holds in some form. */
export function sharedTerms(text: string, forms: Map<string, string>): string[] {
  return [...searchTermsOf(text), ...looseTermsOf(text)].flatMap((term) => forms.get(term) ?? []);
}

/** Where a text holds the query's words, as UTF-16 offsets with the end excluded. Ranges that touch are joined. */
export function rangesOf(text: string, forms: Map<string, string>): [number, number][] {
  const loose = new Set(looseTermsOf(text));
  const isWanted = (word: string) =>
    searchTermsOf(word).some((term) => forms.has(term)) ||
    looseTermsOf(word).some((term) => loose.has(term) && forms.has(term));
  const ranges: [number, number][] = [];
  const add = (start: number, end: number) => {
    const last = ranges.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else ranges.push([start, end]);
  };
  for (const { 0: run, index } of text.matchAll(RUN)) {
    if (isUnspaced(run)) for (const [start, end] of rangesInRun(run, forms)) add(index + start, index + end);
    else if (isWanted(run)) add(index, index + run.length);
  }
  return ranges;
}

function* rangesInRun(run: string, forms: Map<string, string>): Generator<[number, number]> {
  // A letter is taken with its marks, which for half-width kana are letters themselves.
  const letters = [...run.matchAll(/.(?:\p{M}|[ﾞﾟ])*/gu)].map(({ 0: letter, index }) => ({
    start: index,
    end: index + letter.length,
    characters: charactersOf(letter.normalize('NFKC')),
  }));
  for (const [at, { start, end, characters }] of letters.entries()) {
    if ([...characters, ...pairsOf(characters)].some((term) => forms.has(term))) yield [start, end];
    const next = letters[at + 1];
    if (next && forms.has(`${characters.at(-1)}${next.characters[0]}`)) yield [start, next.end];
  }
}
