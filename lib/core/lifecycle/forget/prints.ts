import { MINUTE } from '../../../platform/clock.ts';
import { derivedId } from '../../../platform/ids.ts';
import type { ThreadTask } from '../../../platform/threads.ts';
import { parseLine } from '../../../text/note-lines.ts';
import { keyTermsOf, sentencesOf, wordingOf } from '../../../text/terms.ts';
import { bufferOf, decodeText } from '../../../text/text.ts';

/** A shorter sentence, such as "Sounds good", is too common to be a copy of anything. */
const LEAST_TERMS = 3;

/** A fingerprint lets a tombstone know a copy of a line or a sentence without holding its words. */
export function linePrint(line: string): string {
  return derivedId(wordingOf(parseLine(line).text)).slice(0, 16);
}

function sentencePrints(line: string): string[] {
  return sentencesOf(parseLine(line).text)
    .filter((sentence) => keyTermsOf(sentence).size >= LEAST_TERMS)
    .map(linePrint);
}

/** Returns, for each text in turn, the fingerprints of the lines that no earlier text has. */
export const fingerprinting: ThreadTask<{ bodies: Uint8Array[]; wholeLines: boolean }, string[][]> = {
  name: 'fingerprinting',
  activity: 'Reading the file',
  deadlineMs: MINUTE,
  size: ({ bodies }) => bodies.reduce((sum, { length }) => sum + length, 0),
  run({ bodies, wholeLines }) {
    const seen = new Set<string>();
    const isNew = (line: string) => !line.startsWith('#') && seen.size < seen.add(line).size;
    return bodies.map((body) =>
      (decodeText(bufferOf(body))?.text ?? '')
        .split('\n')
        .filter(isNew)
        .flatMap((line) => [...(wholeLines ? [linePrint(line)] : []), ...sentencePrints(line)]),
    );
  },
};
