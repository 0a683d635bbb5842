import { z } from 'zod';
import { gistOf, sentencesOf } from './terms.ts';
import { shortened } from './text.ts';

const MAX_TEXT_CHARS = 600;

export const FactKind = z.enum(['fact', 'preference', 'correction', 'decision', 'entity', 'task', 'event']);

/** `said` is the user's own words, kept when no facts could be drawn from them. */
export type LineKind = z.infer<typeof FactKind> | 'said';

/** A line that the memory flush writes in a note, such as `- Fact (home): Lives in Osaka. (session main)`. */
export interface NoteLine {
  kind?: LineKind;
  subject?: string;
  text: string;
  /** Where the line came from, such as `session main`. Forgetting a source erases the lines that name it. */
  sources: string[];
}

const KINDS: LineKind[] = [...FactKind.options, 'said'];
const LINE = new RegExp(
  `^\\s*(?:[-*+] +|\\d+\\. +)?(?:(${KINDS.join('|')})(?: \\(([^()]*)\\))?: )?(.*)$`,
  'is',
);

const BRACKETED = / \(([^()]{1,2000})\)\s*$/;
const SOURCE = /^session [\w.:-]+$|\.md$/i;

export const sessionSource = (session: string) => `session ${session}`;

export function oneLine(text: string, maxChars = MAX_TEXT_CHARS): string {
  return shortened(text.replace(/[\s\0]+/g, ' ').trim(), maxChars).toWellFormed();
}

export function formatLine({ kind, subject, text, sources }: NoteLine): string {
  const topic = oneLine(subject ?? '', 60).replace(/[()]/g, '');
  const label = kind ? `${kind.charAt(0).toUpperCase()}${kind.slice(1)}${topic && ` (${topic})`}: ` : '';
  return `- ${label}${oneLine(text)}${sources.length > 0 ? ` (${sources.join(', ')})` : ''}`;
}

/** Parses any line. A line that a person wrote has only its text. */
export function parseLine(line: string): NoteLine {
  const bracketed = BRACKETED.exec(line);
  const items = bracketed?.[1]?.split(', ') ?? [];
  const sources = items.every((item) => SOURCE.test(item)) ? items : [];
  const [, label, subject, text = ''] =
    LINE.exec(sources.length > 0 ? line.slice(0, bracketed?.index) : line) ?? [];
  return { kind: KINDS.find((known) => known === label?.toLowerCase()), subject, text: text.trim(), sources };
}

/**
 * Lines that say the same thing have the same claim. It errs towards different: a near repeat costs a line,
 * and a dropped correction costs the truth. A subject counts if it is a name that the text leaves out.
 */
export function claimOf({ subject = '', text }: Pick<NoteLine, 'subject' | 'text'>): string {
  const isName = /^\p{Lu}/u.test(subject) && !text.toLowerCase().includes(subject.toLowerCase());
  return gistOf(isName ? `${subject} ${text}` : text);
}

/** The claims of a file's lines, and of each of their sentences. */
export function* claimsIn(file: string): Iterable<string> {
  for (const line of file.split('\n')) {
    const { subject, text } = parseLine(line);
    for (const part of [text, ...sentencesOf(text)]) yield claimOf({ subject, text: part });
  }
}

/** Appends the lines that repeat neither the text nor each other. An empty file gets `title` as its heading. */
export function withNewLines(text: string, title: string, lines: NoteLine[]): string {
  const byClaim = new Map<string, string>();
  for (const line of lines.map(formatLine)) {
    const claim = claimOf(parseLine(line));
    if (!byClaim.has(claim)) byClaim.set(claim, line);
  }
  for (const claim of claimsIn(text)) byClaim.delete(claim);

  const added = [...byClaim.values()];
  if (added.length === 0) return text;
  const start = text.trim() === '' ? `# ${title}\n\n` : text.endsWith('\n') ? text : `${text}\n`;
  return `${start}${added.join('\n')}\n`;
}
