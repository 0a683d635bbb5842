import type { Line } from '../../../core/workspace/revise.ts';
import { derivedId } from '../../../platform/ids.ts';
import { claimOf, type NoteLine, parseLine } from '../../../text/note-lines.ts';
import { keyTermsOf } from '../../../text/terms.ts';
import { LASTING } from '../facts.ts';
import { lineHash } from '../recalled.ts';

const PROMOTE_FROM = 0.6;
const SCORES = { any: 0.2, lasting: 0.8, correction: 0.9, cue: 0.6, perOtherDay: 0.2, perRecall: 0.15 };
const MAX_CHARS = 400;

/** The most lines of one note that are tracked while they score too low, in case they come up again. */
const MAX_WATCHED_LINES = 10_000;

/** Patterns in which people state lasting facts. A fact that has only one true value also has its subject here. */
const CUES: [RegExp, string?][] = [
  [
    /^(?:(?:I|we|(?:the )?user) )?(?:now |have |has |just )*(?:lives? in|moved to)\b|^我(?:现在)?(?:住在|搬到)/i,
    'home',
  ],
  [/^(?:(?:I|(?:the )?user) )?(?:now )?works? (?:at|for|as)\b/i, 'work'],
  [/^(?:my|(?:the )?user's) birthday is\b|^我的生日/i, 'birthday'],
  [
    /^(?:I|(?:the )?user)(?:'m| am| is)? (?:prefers?|always|never|allergic|vegetarian|vegan)\b|^(?:prefers|allergic to)\b/i,
  ],
  [/^(?:from now on|remember(?: that|:))|^(?:记住|以后)|^我.{0,12}(?:过敏|不吃)|アレルギー/i],
];

/** Lines that are never promoted: commands, code, tables, open boxes, questions, secrets, and what a dream wrote. */
const JUNK =
  /^[$#>|[{<]|`|&&|\|\||\$\(|https?:\/\/|\b(?:sudo|npm|npx|curl|git|docker|rm -)\s?\S|[?？]$|\b(?:password|passcode|api[ _-]?key|secret|token)\b|密码|\bsk-\w|\b(?:promoted|superseded|dreaming)\b|HEARTBEAT_OK|more characters\]$/i;

export interface Note {
  path: string;
  date: string;
  lines: Iterable<Line>;
}

export interface Candidate extends NoteLine {
  /** Identifies this line of this note, so that a dream decides on it only once. */
  id: string;
  date: string;
  score: number;
  reasons: Reason[];
}

/** Why a line is kept, or is not. `count` is the number of days or of searches. */
export interface Reason {
  kind: 'correction' | 'lasting' | 'noted' | 'recalled' | 'outdated' | 'passing';
  count?: number;
}

/** The lines of notes that are worth keeping for good, oldest first. `recalls` counts searches by a line's hash. */
export function candidatesIn(notes: Note[], recalls: Map<string, number>): Candidate[] {
  const byWording = new Map<string, { note: Note; raw: string; days: number; recalled: number }>();
  for (const note of notes.toSorted((a, b) => a.date.localeCompare(b.date))) {
    let watched = 0;
    for (const raw of prose(note.lines)) {
      const line = parseLine(raw);
      if (line.text.length > MAX_CHARS || keyTermsOf(line.text).size < 2 || JUNK.test(line.text)) continue;
      const wording = claimOf(line);
      const before = byWording.get(wording);
      const days = (before?.days ?? 0) + (before?.note.date === note.date ? 0 : 1);
      const recalled = Math.max(before?.recalled ?? 0, recalls.get(lineHash(raw)) ?? 0);
      if (!before && scoreOf(line, days, recalled).score < PROMOTE_FROM && ++watched > MAX_WATCHED_LINES)
        continue;
      // The entry is deleted first, so that a repeated line is ordered by its latest mention.
      byWording.delete(wording);
      byWording.set(wording, { note, raw, days, recalled });
    }
  }

  const candidates: Candidate[] = [];
  for (const [wording, { note, raw, days, recalled }] of byWording) {
    const line = parseLine(raw);
    const scored = scoreOf(line, days, recalled);
    if (scored.score < PROMOTE_FROM) continue;
    const sources = [note.path, ...line.sources.filter((source) => source.startsWith('session '))];
    candidates.push({ ...line, ...scored, id: derivedId(note.path, wording), date: note.date, sources });
  }
  return candidates;
}

function scoreOf({ kind, subject, text }: NoteLine, days: number, recalled: number) {
  // A request is not made lasting by coming up often.
  if (kind === 'task') return { score: 0, reasons: [], subject };
  const cue =
    kind === undefined || kind === 'said' ? CUES.find(([pattern]) => pattern.test(text)) : undefined;
  const base =
    kind === 'correction'
      ? SCORES.correction
      : LASTING.includes(kind)
        ? SCORES.lasting
        : cue
          ? SCORES.cue
          : SCORES.any;
  const repeated =
    kind === 'said' && !cue ? 0 : (days - 1) * SCORES.perOtherDay + recalled * SCORES.perRecall;

  const reasons: Reason[] = [];
  if (base > SCORES.any) reasons.push({ kind: kind === 'correction' ? kind : 'lasting' });
  if (days > 1) reasons.push({ kind: 'noted', count: days });
  if (recalled > 0) reasons.push({ kind: 'recalled', count: recalled });
  return {
    score: Math.min(1, Number((base + repeated).toFixed(2))),
    reasons,
    subject: subject ?? cue?.[1],
  };
}

/**
 * Yields the trusted lines that could be decoded, skipping code fences and any section that another agent's
 * dreaming left in the note.
 */
function* prose(lines: Iterable<Line>): Iterable<string> {
  let [fenced, inDreamSection] = [false, false];
  for (const { text, trust } of lines) {
    if (/^\s*(```|~~~)/.test(text)) fenced = !fenced;
    if (!fenced && /^#{1,6}\s/.test(text)) inDreamSection = /dream|\bsleep\b/i.test(text);
    if (!fenced && !inDreamSection && trust !== 'untrusted' && !text.includes('\uFFFD')) yield text;
  }
}
