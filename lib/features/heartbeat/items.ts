import type { Profile } from '../../core/accounts/profile.ts';
import { derivedId } from '../../platform/ids.ts';
import { type Entry, isActedOn, type Meaning, meaningOf, type ReadBy, STANDING } from './meaning.ts';
import { isBorneOut } from './narrowing.ts';
import { type Block, type Line, type Outline, wordsOf } from './outline.ts';
import type { ActiveHours } from './timing.ts';

/** An item's state is kept under the ids of this many of its blocks. */
const MAX_PARTS = 20;

/** Some lines of HEARTBEAT.md, and what they mean. */
export interface Item extends Meaning, Pick<Entry, 'reminder' | 'wholeFile' | 'ownHours'> {
  id: string;
  /** The ids under which its state is kept. They outlast a new reading that groups the lines in another way. */
  parts: string[];
  text: string;
  lines: Line[];
  /** The block in which it starts. */
  block: Block;
  readBy: ReadBy;
  /** Its own active hours, or else those of its section or the file. */
  active: ActiveHours;
  /** A reading that would move or drop what code has read. It waits for the owner. */
  proposal?: Meaning;
}

type Sense = Meaning &
  Pick<Item, 'readBy' | 'proposal'> &
  Partial<Pick<Item, 'reminder' | 'wholeFile' | 'ownHours'>>;

const UNREAD: Sense = { ...STANDING, readBy: 'unread' };

/** Accounts for every open line: by the owner's correction, by code, by the model's reading, or as unread. */
export function itemsOf(outline: Outline, entries: Entry[], corrections: Entry[], profile: Profile): Item[] {
  const [read, corrected] = [byKey(entries), correctedLines(outline.lines, corrections)];
  const groups = new Map<object, { sense: Sense; lines: Line[] }>();
  let last: { owner: object; line: Line; sense: Sense } | undefined;
  for (const line of outline.lines) {
    const { block } = line;
    const [entry, correction] = [read.get(line.key), corrected.get(line)];
    const isWhole = block.box !== 'none' || block.written !== undefined;
    // A step that a reading leaves out belongs to the item above it.
    const follows = isWhole || (!entry && !correction && last && isActedOn(last.sense));
    if (last?.line.block !== block || !follows) {
      const owner = isWhole ? block : (correction ?? entry ?? UNREAD);
      const sense = groups.get(owner)?.sense ?? senseOf(block, entry, correction, profile.language);
      groups.set(owner, groups.get(owner) ?? { sense, lines: [] });
      last = { owner, line, sense };
    }
    groups.get(last.owner)?.lines.push(line);
  }

  const limits = hoursIn(outline.lines, entries, read, corrected);
  return [...groups.values()].flatMap(({ sense, lines }) => itemOf(sense, lines, limits, profile.timezone));
}

/** A line that is cited twice goes to the entry that acts on it. */
export function byKey(entries: Entry[]): Map<string, Entry> {
  const rank = (entry: Entry) => (isActedOn(entry) ? 2 : Number(entry.kind === 'hours'));
  const ranked = entries.toReversed().sort((a, b) => rank(a) - rank(b));
  return new Map(ranked.flatMap((entry) => entry.keys.map((key) => [key, entry])));
}

/** A correction follows its line to another heading, unless several lines have those words. */
export function correctedLines(lines: Line[], corrections: Entry[]): Map<Line, Entry> {
  const found = new Map<Line, Entry>();
  if (corrections.length === 0) return found;
  const exact = new Map(lines.map((line) => [line.key, line]));
  const alike = new Map<string | undefined, Line | undefined>();
  for (const line of lines) alike.set(wordsOf(line.key), alike.has(wordsOf(line.key)) ? undefined : line);
  for (const entry of corrections) {
    for (const line of entry.keys.flatMap((key) => exact.get(key) ?? alike.get(wordsOf(key)) ?? []))
      found.set(line, entry);
  }
  return found;
}

function senseOf(
  block: Block,
  entry: Entry | undefined,
  correction: Entry | undefined,
  language: string | null,
): Sense {
  if (correction) return { ...correction, readBy: 'owner' };
  const { written, box } = block;
  if (written) {
    const own: Sense = { ...written.meaning, readBy: 'code' };
    if (!entry || written.form === 'field') return own;
    if (entry.kind === 'once' && box !== 'none' && entry.timings.length === 0)
      return { ...own, kind: 'once' };
    if (!isBorneOut(entry, block, written, language)) return { ...own, proposal: meaningOf(entry) };
    const isSame = JSON.stringify([entry.timings, entry.zone]) === JSON.stringify([own.timings, own.zone]);
    return { ...meaningOf(entry), hours: [], readBy: isSame ? 'code' : 'model' };
  }
  if (box === 'none') return entry ? { ...entry, readBy: 'model' } : UNREAD;
  if (!entry) return { ...UNREAD, kind: 'once' };
  return isActedOn(entry)
    ? { ...entry, readBy: 'model' }
    : { ...STANDING, readBy: 'code', proposal: meaningOf(entry) };
}

interface Limit {
  entry: Entry;
  section: number;
}

/** The active hours that are stated for a section or the file, innermost first. */
function hoursIn(
  lines: Line[],
  entries: Entry[],
  read: Map<string, Entry>,
  corrected: Map<Line, Entry>,
): Limit[] {
  const stated = byKey(entries.filter(({ kind }) => kind === 'hours'));
  const limits = new Map<Entry, Limit>();
  for (const line of lines) {
    const [correction, isOnlyHours] = [corrected.get(line), read.get(line.key)?.kind === 'hours'];
    const entry =
      correction && (correction.kind === 'hours' || isOnlyHours) ? correction : stated.get(line.key);
    if (entry?.kind === 'hours') limits.set(entry, { entry, section: line.block.section });
  }
  return [...limits.values()].sort((a, b) => b.section - a.section);
}

function itemOf(sense: Sense, lines: Line[], limits: Limit[], userZone: string): Item[] {
  const [first] = lines;
  if (!first) return [];
  const { block } = first;
  const starts = lines.filter((line, index) => line.block !== lines[index - 1]?.block).slice(0, MAX_PARTS);
  const parts = starts.map((line) =>
    line.number === line.block.line ? line.block.id : derivedId(line.key).slice(0, 8),
  );
  const above =
    limits.find(({ section }) => section === block.section || block.contextLines.includes(section)) ??
    limits.find(({ entry }) => entry.wholeFile);
  // Only the owner can put hours on a clock time that code has read.
  const isExact = block.written?.meaning.timings[0]?.kind === 'cron';
  const inherits = sense.hours.length === 0 && !sense.ownHours && !isExact && isActedOn(sense);
  const source = (inherits && above?.entry) || sense;
  const { readBy, proposal, ownHours, reminder = false, wholeFile = false } = sense;
  return [
    {
      ...meaningOf(sense),
      ...{ id: parts[0] ?? block.id, parts, lines, block, readBy, proposal, reminder, wholeFile, ownHours },
      text: lines.map(({ text }) => text).join('\n'),
      active: { spans: source.hours, zone: source.zone ?? userZone },
    },
  ];
}

export const hasClockTime = ({ timings }: Meaning) => timings.some(({ kind }) => kind !== 'every');
