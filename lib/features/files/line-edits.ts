import { z } from 'zod';
import type { Line } from '../../core/workspace/revise.ts';
import { keyTermsOf, wordingOf } from '../../text/terms.ts';

const MAX_EDITS = 12;
const MAX_LINE_CHARS = 500;

const HEADING = /^\s*#/;
const LIST_MARK = /^\s*[-*+]\s+/;
/** A line break would make a second line, and a tag or a comment could hide the lines around it. */
const UNFIT = /[\p{Cc}\u2028\u2029]|<!--|-->|<\/?(?:file|wakeful)\b/iu;

/** One change that the small model asks for. To add at the end, `line` is 0. */
export const LineEdit = z.object({
  action: z.enum(['add', 'replace', 'remove']),
  line: z.number(),
  text: z.string(),
});
export type LineEdit = z.infer<typeof LineEdit>;

export interface Edited {
  lines: Pick<Line, 'text' | 'trust'>[];
  /** A line that was to be replaced has been kept beside the new one, because nothing shows that the two are related. */
  keptOld: boolean;
}

interface Material {
  lines: Line[];
  /** The lines that the small model was given. It may change no other. */
  shown: Line[];
  ownersWords: string;
}

/** Applies the small model's edits to a file's lines. Gives nothing if any of them breaks a rule. */
export function applyLineEdits(edits: LineEdit[], material: Material): Edited | undefined {
  const { lines, shown, ownersWords } = material;
  if (edits.length > MAX_EDITS) return undefined;

  const gone = new Set<Line>();
  const added: { after: number; text: string }[] = [];
  let keptOld = false;
  for (const { action, line: number, text: given } of edits) {
    const old = shown.find((line) => line.number === number);
    const text = asListItem(given);
    if (action !== 'remove' && text === undefined) return undefined;
    if (action !== 'add' && (!old || HEADING.test(old.text))) return undefined;

    const isRelated = old !== undefined && sharesTerm(old.text, `${ownersWords}\n${text ?? ''}`);
    if (action === 'remove' && !isRelated) return undefined;
    if (action === 'replace' && !isRelated) keptOld = true;
    if (action !== 'add' && old && isRelated) gone.add(old);
    if (action !== 'remove' && text) added.push({ after: old?.number ?? lines.length, text });
  }
  return { lines: merged(lines, gone, added), keptOld };
}

/** Leaves out a new line that the file has already. A labelled copy gives way to it, or its label would spread. */
function merged(lines: Line[], gone: Set<Line>, added: { after: number; text: string }[]): Edited['lines'] {
  const kept = lines.filter((line) => line.trust === 'trusted' && !gone.has(line));
  const known = new Set(kept.map(({ text }) => wordingOf(text)));
  const fresh = added.filter(({ text }) => !known.has(wordingOf(text)) && known.add(wordingOf(text)));
  const addedAfter = (number: number) =>
    fresh.flatMap(({ after, text }) => (after === number ? { text, trust: 'trusted' as const } : []));
  const stays = (line: Line) => !gone.has(line) && !fresh.some(({ text }) => text === line.text);
  return [
    ...addedAfter(0),
    ...lines.flatMap((line) => [...(stays(line) ? [line] : []), ...addedAfter(line.number)]),
  ];
}

function asListItem(text: string): string | undefined {
  const words = text.replace(LIST_MARK, '').trim();
  const isFit = words !== '' && words.length <= MAX_LINE_CHARS && !UNFIT.test(words) && !HEADING.test(words);
  return isFit ? `- ${words}` : undefined;
}

/** Any line of these files may speak of "the user", so that word relates nothing. */
function sharesTerm(line: string, text: string): boolean {
  const terms = keyTermsOf(text);
  return [...keyTermsOf(line)].some((term) => term !== 'user' && terms.has(term));
}
