import { parseLine } from '../memory/note-lines.ts';
import { gistOf, keyTermsOf, sentencesOf, wordingOf } from '../memory/terms.ts';
import { derivedId } from '../platform/ids.ts';

/** A shorter sentence, such as "Sounds good", is too common to be a copy of anything. */
const LEAST_TERMS = 3;

/** What must go from a text. */
export interface Unwanted {
  /** Any sentence that has this phrase, or all of its words. */
  phrase?: string;
  /** Any line that cites this source. */
  source?: string;
  /** Any sentence or line with one of these fingerprints. */
  prints?: ReadonlySet<string>;
}

export function linePrint(line: string): string {
  return derivedId(wordingOf(parseLine(line).text)).slice(0, 16);
}

/** Fingerprints of a text's sentences. They let a tombstone know a copy without holding the words. */
export function sentencePrints(text: string): string[] {
  const lines = text.split('\n').filter((line) => !line.startsWith('#'));
  const sentences = lines.flatMap((line) => sentencesOf(parseLine(line).text));
  return sentences.filter((sentence) => keyTermsOf(sentence).size >= LEAST_TERMS).map(linePrint);
}

/** Returns the function that takes what is unwanted out of a text, leaving `mark` in its place. */
export function scrubber({ phrase, source, prints }: Unwanted, mark = ''): (text: string) => string {
  const terms = gistOf(phrase ?? '')
    .split(' ')
    .filter(Boolean);
  const exact = phrase && patternOf(phrase);
  const isCopy = (text: string) =>
    Boolean(prints?.size) && /[\p{L}\p{N}]/u.test(text) && prints?.has(linePrint(text));
  const isUnwanted = (sentence: string) => {
    const has = terms.length > 0 ? new Set(gistOf(sentence).split(' ')) : undefined;
    return (has && terms.every((term) => has.has(term))) || isCopy(sentence);
  };
  const scrubLine = (line: string): string[] => {
    const { text, sources } = parseLine(line);
    const gone = mark === '' ? [] : [mark];
    if ((source !== undefined && sources.includes(source)) || isCopy(line)) return gone;
    const sentences = sentencesOf(text);
    const kept = sentences
      .map((sentence) => (isUnwanted(sentence) ? mark && `${mark} ` : sentence))
      .join('')
      .trimEnd();
    if (text !== '' && kept === '') return gone;
    const result = kept === text ? line : line.replace(text, () => kept);
    // The phrase may also lie across sentences, or in the line's label.
    return exact && result.search(exact) >= 0 ? gone : [result];
  };
  return (text) => {
    const scrubbed = text.split('\n').flatMap(scrubLine).join('\n');
    return exact ? scrubbed.replace(exact, () => mark) : scrubbed;
  };
}

/** For data and code, which have no sentences: only the phrase itself goes. */
export function phraseScrubber(phrase: string | undefined): (text: string) => string {
  return (text) => (phrase ? text.replace(patternOf(phrase), '') : text);
}

/** In any letter case and spacing, across lines too, but not inside a longer word. */
function patternOf(phrase: string): RegExp {
  const words = phrase
    .trim()
    .split(/\s+/)
    .map((word) => word.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&'));
  const [start, end] = [/^\s*\w/.test(phrase) ? '\\b' : '', /\w\s*$/.test(phrase) ? '\\b' : ''];
  return new RegExp(start + words.join('\\s+') + end, 'giu');
}
