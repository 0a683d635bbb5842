import { z } from 'zod';
import { claimOf, claimsIn, formatLine, type NoteLine, parseLine } from '../../../text/note-lines.ts';
import { sectionOf, withSection } from '../../../text/sections.ts';
import { keyTermsOf, wordingOf } from '../../../text/terms.ts';
import { dateInPath } from '../dates.ts';
import type { Candidate, Reason } from './candidates.ts';

const FACTS = 'Durable Facts';
const CONSTRAINTS = 'Constraints';

/** One change to MEMORY.md. If `added` is null, the change was considered and not made. */
export const DreamChange = z.object({
  action: z.enum(['promoted', 'merged', 'superseded', 'skipped', 'no_room']),
  /** The candidate, as a line with its sources. */
  candidate: z.string(),
  section: z.string(),
  added: z.string().nullable(),
  removed: z.string().nullable(),
  why: z.string(),
  /** True once the owner has undone this change. */
  undone: z.boolean().optional(),
});
export type DreamChange = z.infer<typeof DreamChange>;

/** A change whose reasons have yet to be put in the user's language. */
export type PlannedChange = Omit<DreamChange, 'why'> & { reasons: Reason[] };

/** What the small model may suggest for a candidate. Code checks it before acting on it. */
export const Advice = z.object({
  candidate: z.number(),
  action: z.enum(['promote', 'supersede', 'merge', 'skip']),
  line: z.number(),
  text: z.string(),
});
export type Advice = z.infer<typeof Advice>;

/** The only lines that a dream may replace: the list of durable facts, and the constraints that dreams added. */
export function replaceable(memory: string): string[] {
  const items = (heading: string) => sectionOf(memory, heading).filter((line) => /^[-*+] /.test(line));
  return [...items(FACTS), ...items(CONSTRAINTS).filter((line) => parseLine(line).kind === 'correction')];
}

/** Decides each candidate in turn, against MEMORY.md as the earlier ones leave it. */
export function planDream(
  memory: string,
  candidates: Candidate[],
  advice: Advice[],
  fits: (text: string) => boolean,
): PlannedChange[] {
  const numbered = replaceable(memory);
  let text = memory;
  return candidates.flatMap((candidate, index) => {
    const advised = advice.find((one) => one.candidate === index + 1);
    const change = changeFor(text, candidate, advised, numbered[(advised?.line ?? 0) - 1]);
    if (!change) return [];
    const after = applied(text, [change]);
    if (!fits(after)) return [{ ...change, action: 'no_room', added: null, removed: null }];
    text = after;
    return [change];
  });
}

function changeFor(
  memory: string,
  candidate: Candidate,
  advice: Advice | undefined,
  advisedLine: string | undefined,
): PlannedChange | undefined {
  if (new Set(claimsIn(memory)).has(claimOf(candidate))) return undefined;

  const lines = replaceable(memory);
  const line = formatLine({
    ...candidate,
    kind: candidate.kind === 'said' || !candidate.kind ? 'fact' : candidate.kind,
  });
  const section = candidate.kind === 'correction' ? CONSTRAINTS : FACTS;
  const change = {
    candidate: line,
    section,
    added: line,
    removed: null,
    reasons: candidate.reasons,
  };
  const skipped = { ...change, action: 'skipped' as const, added: null };
  const supersede = (old: string): PlannedChange => {
    const isNewer = (dateInPath(parseLine(old).sources[0] ?? '') ?? '') > candidate.date;
    return isNewer
      ? { ...skipped, reasons: [{ kind: 'outdated' }] }
      : { ...change, action: 'superseded', removed: old };
  };
  const merge = (old: string, text: string): PlannedChange => {
    // Both lines' sources stay, so that forgetting either finds it.
    const sources = [...new Set([...candidate.sources, ...parseLine(old).sources])];
    return {
      ...change,
      action: 'merged',
      added: formatLine({ ...parseLine(line), text, sources }),
      removed: old,
    };
  };

  const target = advisedLine !== undefined && lines.includes(advisedLine) ? advisedLine : undefined;
  if (advice?.action === 'skip') return { ...skipped, reasons: [{ kind: 'passing' }] };
  if (advice?.action === 'supersede' && target) return supersede(target);
  if (
    advice?.action === 'merge' &&
    target &&
    isFaithful(advice.text, [parseLine(target).text, candidate.text])
  ) {
    return merge(target, advice.text);
  }

  const claim = claimOf(candidate);
  const extended = lines.find(
    (old) => keyTermsOf(parseLine(old).text).size > 1 && claim.startsWith(`${claimOf(parseLine(old))} `),
  );
  if (extended && !advice) return merge(extended, candidate.text);
  const sameSubject = lines.filter((old) => isSameFact(parseLine(old), parseLine(line)));
  return sameSubject[0] && !advice ? supersede(sameSubject[0]) : { ...change, action: 'promoted' };
}

/** With no advice, a newer fact replaces an older one only on a subject that has one true value. */
function isSameFact(a: NoteLine, b: NoteLine): boolean {
  const subject = wordingOf(a.subject ?? '');
  return SINGLE_VALUED.has(subject) && subject === wordingOf(b.subject ?? '');
}

const SINGLE_VALUED = new Set(
  [
    'home',
    'address',
    'city',
    'work',
    'job',
    'employer',
    'birthday',
    'name',
    'phone',
    'email',
    '住址',
    '工作',
  ].map(wordingOf),
);

/** A merge may bring in no word of its own, and lose no number. */
function isFaithful(merged: string, parts: string[]): boolean {
  const [terms, given] = [keyTermsOf(merged), keyTermsOf(parts.join(' '))];
  const kept = [...given].filter((term) => terms.has(term) || /\d/.test(term));
  return (
    [...terms].every((term) => given.has(term)) &&
    kept.length === terms.size &&
    terms.size >= given.size * 0.7
  );
}

/** Applying changes twice is the same as applying them once. */
export function applied(
  memory: string,
  changes: Pick<DreamChange, 'section' | 'added' | 'removed'>[],
): string {
  return changes.reduce((text, { section, added, removed }) => {
    const lines = text.split('\n');
    const at = removed === null ? -1 : lines.indexOf(removed);
    const adds = added !== null && !lines.includes(added) ? [added] : [];
    if (at >= 0) return lines.toSpliced(at, 1, ...adds).join('\n');
    return adds.length > 0 ? withSection(text, section, [...sectionOf(text, section), ...adds]) : text;
  }, memory);
}

/** Takes out the line that a change added, and puts back those of the lines it replaced that `mayStay` allows. */
export function unpicked(
  memory: string,
  { action, candidate, added, removed }: DreamChange,
  mayStay: (line: string) => boolean,
): string {
  const parts = [removed, action === 'merged' ? candidate : null]
    .filter((line) => line !== null)
    .filter(mayStay);
  return memory
    .split('\n')
    .flatMap((line) => (line === added ? parts : line))
    .join('\n');
}
