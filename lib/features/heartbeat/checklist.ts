import { type Profile, readProfile } from '../../core/accounts/profile.ts';
import { type PromptFile, readStandardFiles, trustedText } from '../../core/workspace/prompt-files.ts';
import type { Workspace } from '../../core/workspace/workspace.ts';
import type { Stored } from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { wordsIn } from '../../text/words.ts';
import { asNoteIfLogged } from './item-states.ts';
import { type Item, itemsOf } from './items.ts';
import { isActedOn } from './meaning.ts';
import { NAME, type Outline, outlineOf, type Section } from './outline.ts';
import { isLikelyLog, type Proposal, proposalsIn } from './proposals.ts';
import { allowedAt, type Rate } from './rate.ts';
import {
  isBusy,
  NO_READINGS,
  READING_MS,
  type Readings,
  ReadingsRecord,
  readingAllowedAt,
  readingsKey,
  sectionDueAt,
} from './readings.ts';
import { type Heartbeat, readHeartbeat } from './state.ts';

const MAX_ITEMS = 200;

/** HEARTBEAT.md as it is understood now, with the records that say so. */
export interface Checklist {
  outline: Outline;
  /** What is acted on, and what is not. A line from an outside source is neither. */
  items: Item[];
  notes: Item[];
  proposals: Proposal[];
  problem: string | undefined;
  profile: Profile;
  state: Heartbeat;
  stored: Stored<Heartbeat> | undefined;
  readings: Readings;
  storedReadings: Stored<Readings> | undefined;
}

/** It calls no model. */
export async function openChecklist(workspace: Workspace): Promise<Checklist> {
  const file = readStandardFiles(workspace, [NAME]).then(([found]) => found);
  return checklistOf(workspace.user, workspace.agent, file);
}

export async function checklistOf(
  user: UserScope,
  agent: string,
  reading: Promise<PromptFile | undefined> | PromptFile,
): Promise<Checklist> {
  const [file, profile, { state, stored }, storedReadings] = await Promise.all([
    reading,
    readProfile(user),
    readHeartbeat(user, agent),
    user.records.get(ReadingsRecord, readingsKey(agent)),
  ]);
  const readings = storedReadings?.value ?? NO_READINGS;
  const outline = outlineOf(file ? trustedText(file) : '', state.ticksInDoubt);
  const all = itemsOf(outline, readings.entries, state.corrections, profile).map((item) =>
    asNoteIfLogged(item, state),
  );
  const items = all.filter(isActedOn);

  const [count, max] =
    items.length > MAX_ITEMS ? [items.length, MAX_ITEMS] : [outline.openBlocks, outline.keptBlocks];
  const tooMany =
    count > max ? wordsIn(profile).say('heartbeat.too_many', { file: NAME, count, max }) : undefined;
  return {
    ...{ outline, profile, state, stored, readings, storedReadings },
    items: withinLimit(items),
    notes: all.filter((item) => !isActedOn(item)),
    proposals: proposalsIn(items).slice(0, MAX_ITEMS),
    problem: file?.problem ?? tooMany,
  };
}

/** What code has read is taken first, so that no reading can push it past the limit. Nor can a long log. */
function withinLimit(items: Item[]): Item[] {
  const rank = (item: Item) => {
    const { written } = item.block;
    if (isLikelyLog(item)) return 3;
    return written ? Number(written.isTimeFirst === true) : 2;
  };
  const taken = new Set(items.toSorted((a, b) => rank(a) - rank(b)).slice(0, MAX_ITEMS));
  return items.filter((item) => taken.has(item));
}

export interface NextReading {
  /** When the reader is next to be called, if it ever is. */
  at: number | undefined;
  /** The sections that it would read now. */
  sections: Section[];
  /** A reading is under way, or about to be. */
  isAtHand: boolean;
}

export function nextReading({ outline, readings, state }: Checklist, rate: Rate, now: number): NextReading {
  if (isBusy(readings, now)) return { at: now + READING_MS, sections: [], isAtHand: true };
  const isOff = !readings.asked && (!state.enabled || state.stopped);
  const earliest = readings.asked
    ? now
    : Math.max(readingAllowedAt(readings, now), allowedAt(rate, state, readings.calls, now).reading);
  const timed = outline.sections.flatMap((section) => {
    const at = isOff ? undefined : sectionDueAt(section, readings, state.activeAt, now);
    return at === undefined ? [] : { section, at: Math.max(at, earliest) };
  });
  const sections = timed.filter(({ at }) => at <= now).map(({ section }) => section);
  return {
    at: timed.length > 0 ? Math.min(...timed.map(({ at }) => at)) : undefined,
    sections,
    isAtHand: sections.length > 0,
  };
}

/** The lines that have no meaning yet, counted from 0. */
export function unreadLines({ items, outline, state }: Checklist) {
  const inDoubt = outline.ticked.filter(({ block }) => state.ticksInDoubt.includes(block.id));
  return [
    ...items.filter(({ readBy }) => readBy === 'unread').flatMap(({ lines }) => lines),
    ...inDoubt,
  ].sort((a, b) => a.number - b.number);
}
