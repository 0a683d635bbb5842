import { posix } from 'node:path';
import { isObeyed } from '../../core/gate/file-needs.ts';
import { isIndexed } from '../../core/workspace/change-log.ts';
import { type LineRange, leastTrusted } from '../../core/workspace/labels.ts';
import { standardName } from '../../core/workspace/prompt-files.ts';
import { type Line, numberedLines } from '../../core/workspace/revise.ts';
import { isSkillFile } from '../../core/workspace/skill-paths.ts';
import { MINUTE } from '../../platform/clock.ts';
import type { ThreadTask } from '../../platform/threads.ts';
import { keyTermsOf, termsOf } from '../../text/terms.ts';
import { clipped } from '../../text/text.ts';
import type { Item } from './transplant.ts';

const PREVIEW_CHARS = 200;

/** Words that name no subject, like "things" in "the family things". */
const FILLER = keyTermsOf('things stuff matters notes memories everything related');

/** Only what the agent knows can move. Its identity, its instructions and its skills stay. */
export function holdsMemories(path: string): boolean {
  const name = standardName(path);
  if (name) return name === 'MEMORY.md' || name === 'USER.md';
  const isOwn = path.startsWith('.memory/') || (!isObeyed(path) && !isSkillFile(path));
  return isIndexed(path) && isOwn && path !== 'DREAMS.md';
}

interface Selection {
  path: string;
  text: string;
  untrusted: LineRange[];
  subject: string;
  words: string[];
  limit: number;
}

export const selecting: ThreadTask<Selection, Omit<Item, 'number'>[]> = {
  name: 'selecting',
  activity: 'Reading it',
  deadlineMs: MINUTE,
  size: ({ text }) => text.length,
  run: ({ path, text, untrusted, subject, words, limit }) =>
    selectFrom(path, numberedLines(text, untrusted), matcher(subject, words)).slice(0, limit),
};

/** A text is on the subject if it has any word of the subject itself, or all the words of one of the phrases. */
function matcher(subject: string, phrases: string[]): (text: string) => boolean {
  const wanted = [
    ...subject.split(/[\s,，、]+/).map((word) => [...keyTermsOf(word)].filter((term) => !FILLER.has(term))),
    ...phrases.map((phrase) => [...keyTermsOf(phrase)]),
  ].filter((terms) => terms.length > 0);
  return (text) => {
    const terms = new Set(termsOf(text));
    return wanted.some((all) => all.every((term) => terms.has(term)));
  };
}

/**
 * Selects the whole file if its name or title is on the subject. Otherwise it selects each line that is on
 * the subject, or whose heading or parent is.
 */
function selectFrom(path: string, lines: Line[], matches: (text: string) => boolean): Omit<Item, 'number'>[] {
  const nonBlank = lines.filter(({ text }) => text.trim() !== '');
  const [first] = nonBlank;
  if (!first) return [];

  const name = `${posix.dirname(path).replace(/^\.?memory/, '')} ${posix.parse(path).name}`.replace(
    /[-_/]/g,
    ' ',
  );
  const isTitled =
    /^# /.test(first.text) && matches(first.text) && !nonBlank.slice(1).some(({ text }) => /^# /.test(text));
  if (!standardName(path) && (matches(name) || isTitled)) {
    const text = clipped(nonBlank.map((line) => line.text).join('\n'), PREVIEW_CHARS);
    return [
      {
        path,
        line: null,
        text,
        headings: [],
        lead: [],
        trust: leastTrusted(nonBlank.map(({ trust }) => trust)),
      },
    ];
  }
  return linesOnSubject(path, nonBlank, matches);
}

function linesOnSubject(
  path: string,
  nonBlank: Line[],
  matches: (text: string) => boolean,
): Omit<Item, 'number'>[] {
  const items: Omit<Item, 'number'>[] = [];
  const open = new Map<number, string>();
  let table: string[] = [];
  let sectionLevel: number | undefined;
  let parentIndent: number | undefined;
  let fenced = false;

  for (const { number, text, trust } of nonBlank) {
    const isFence = /^\s*(```|~~~)/.test(text);
    const [, marks, title = ''] = (!fenced && /^(#{1,6})\s+(.*)/.exec(text)) || [];
    const inCode = fenced || isFence;
    fenced = fenced !== isFence;

    if (marks) {
      for (const level of open.keys()) if (level >= marks.length) open.delete(level);
      if (marks.length > 1 && trust === 'trusted') open.set(marks.length, text);
      table = [];
      if (marks.length <= (sectionLevel ?? 6)) sectionLevel = matches(title) ? marks.length : undefined;
      parentIndent = undefined;
      continue;
    }

    const isRow = text.trimStart().startsWith('|');
    if (!isRow) table = [];
    if (isRow && table.length < 2 && trust === 'trusted') {
      table = [...table, text];
      continue;
    }

    const indent = text.search(/\S/);
    if (parentIndent === undefined || indent <= parentIndent)
      parentIndent = !inCode && matches(text) ? indent : undefined;
    if (sectionLevel !== undefined || parentIndent !== undefined)
      items.push({ path, line: number, text, headings: [...open.values()], lead: table, trust });
  }
  return items;
}
