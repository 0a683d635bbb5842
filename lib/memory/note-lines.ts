import { z } from 'zod';
import { shortened } from '../workspace/text.ts';
import { keyTermsOf } from './terms.ts';

const MAX_TEXT_CHARS = 600;

export const FactKind = z.enum(['fact', 'preference', 'correction', 'decision', 'entity', 'task', 'event']);

/** `said` is the user's own words, kept when no facts could be drawn from them. */
export type LineKind = z.infer<typeof FactKind> | 'said';

/** What the flush writes in a note: `- Fact (home): Lives in Osaka. (session main)`. */
export interface NoteLine {
  kind?: LineKind;
  subject?: string;
  text: string;
  /** Where it came from, such as `session main`. Forgetting a source follows these. */
  sources: string[];
}

const KINDS: LineKind[] = [...FactKind.options, 'said'];
const LINE = new RegExp(
  `^\\s*(?:[-*+] +|\\d+\\. +)?(?:(${KINDS.join('|')})(?: \\(([^()]*)\\))?: )?(.*)$`,
  'is',
);
const SOURCES = / \(((?:session [\w.:-]+|[^()]{1,600}\.md)(?:, session [\w.:-]+)?)\)\s*$/;

export const sessionSource = (session: string) => `session ${session}`;

export function oneLine(text: string, maxChars = MAX_TEXT_CHARS): string {
  return shortened(text.replace(/[\s\0]+/g, ' ').trim(), maxChars).toWellFormed();
}

export function formatLine({ kind, subject, text, sources }: NoteLine): string {
  const topic = oneLine(subject ?? '', 60).replace(/[()]/g, '');
  const label = kind ? `${kind.charAt(0).toUpperCase()}${kind.slice(1)}${topic && ` (${topic})`}: ` : '';
  return `- ${label}${oneLine(text)}${sources.length > 0 ? ` (${sources.join(', ')})` : ''}`;
}

/** Any line parses. One that a person wrote has only its text. */
export function parseLine(line: string): NoteLine {
  const cited = SOURCES.exec(line);
  const [, label, subject, text = ''] = LINE.exec(line.slice(0, cited?.index)) ?? [];
  const kind = KINDS.find((known) => known === label?.toLowerCase());
  return { kind, subject, text: text.trim(), sources: cited?.[1]?.split(/, (?=session )/) ?? [] };
}

const NEGATION = /\b(no|not|never|without)\b|n['’]t\b|[不没沒别別无無]|ない|ません/gi;

/** Whether a text adds nothing to another. One new word, or a "not", makes it a different fact. */
export function repeats(text: string, known: string): boolean {
  const [terms, knownTerms] = [keyTermsOf(text), keyTermsOf(known)];
  const negations = (words: string) => words.match(NEGATION)?.length ?? 0;
  return [...terms].every((term) => knownTerms.has(term)) && negations(text) === negations(known);
}

/** Appends those lines that are new, to the text and to each other. `title` starts an empty file. */
export function withNewLines(text: string, title: string, lines: NoteLine[]): string {
  const known = text.split('\n').map((line) => parseLine(line).text);
  const added: string[] = [];
  for (const line of lines) {
    const words = oneLine(line.text);
    if (known.some((earlier) => repeats(words, earlier))) continue;
    known.push(words);
    added.push(formatLine(line));
  }
  if (added.length === 0) return text;
  const start = text.trim() === '' ? `# ${title}\n\n` : text.endsWith('\n') ? text : `${text}\n`;
  return `${start}${added.join('\n')}\n`;
}
