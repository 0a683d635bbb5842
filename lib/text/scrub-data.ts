import { fold } from './phrase.ts';
import { slice } from './text.ts';

const AROUND_CHARS = 80;

/** A letter with its accents, or one of the escapes with which JSON and most languages write a character. */
const CHARACTER = /\\u[0-9a-fA-F]{4}|\\[nrt\\]|\P{M}\p{M}*|\p{M}+/gu;

/**
 * Erases only the phrase itself, because data and code have no sentences. `shouldErase` is given the text
 * around each match.
 */
export function scrubData(text: string, pattern: RegExp, shouldErase: (around: string) => boolean): string {
  const scrubLine = (line: string) => {
    if (fold(unescaped(line)).search(pattern) < 0) return line;
    const { folded, sources } = foldWithPositions(line);
    let [kept, from] = ['', 0];
    for (const { 0: match, index } of folded.matchAll(pattern)) {
      const [start = 0, end = line.length] = [sources[index], sources[index + match.length]];
      if (!shouldErase(slice(line, Math.max(0, start - AROUND_CHARS), end + AROUND_CHARS))) continue;
      kept += line.slice(from, start);
      from = end;
    }
    return kept + line.slice(from);
  };

  return text.split('\n').map(scrubLine).join('\n');
}

export function unescaped(text: string): string {
  return text.replace(/\\(?:u([0-9a-fA-F]{4})|[nrt\\])/g, (_, code?: string) =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : ' ',
  );
}

/** Folds a line, and maps each position in the folded text to where its character starts in the line. */
function foldWithPositions(line: string): { folded: string; sources: number[] } {
  const sources: number[] = [];
  const folds = new Map<string, string>();
  const folded = line.replace(CHARACTER, (character, index: number) => {
    const part = folds.get(character) ?? fold(unescaped(character));
    folds.set(character, part);
    for (let unit = 0; unit < part.length; unit++) sources.push(index);
    return part;
  });
  return { folded, sources };
}
