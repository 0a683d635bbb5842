import { type ChecklistItem, readChecklist } from '../../core/workspace/checklist.ts';
import { derivedId } from '../../platform/ids.ts';
import { type Written, writtenIn } from './written.ts';

export const NAME = 'HEARTBEAT.md';
const MAX_OPEN_BLOCKS = 1000;
const MAX_OPEN_LINES = 5000;
const MAX_BLOCKS = 5000;

/** The most lines that one call reads. A longer section is read in parts. */
export const LINES_A_READING = 100;
/** Lines past these are never sent to the reader. */
const MAX_READ_LINES = 600;

/** An entry of the file's Markdown, with what code can read of it. */
export interface Block extends ChecklistItem {
  /** The id stays the same for as long as the block's words and headings do. */
  id: string;
  written: Written | undefined;
}

export interface Line {
  /** A digest of its words, a full stop, and a digest of what it stands under. Ticking or moving it changes neither. */
  key: string;
  /** Counted from 0. */
  number: number;
  text: string;
  block: Block;
}

export interface Section {
  digest: string;
  lines: Line[];
}

export interface Outline {
  /** The lines of the blocks that are not ticked. */
  lines: Line[];
  /** The sections that have something for the small model to read. */
  sections: Section[];
  ticked: Line[];
  /** How many different blocks are open, and how many of them are within the limits. */
  openBlocks: number;
  keptBlocks: number;
}

const digestOf = (...parts: string[]) => derivedId(...parts).slice(0, 8);

export const wordsOf = (key: string) => key.split('.')[0];

export function blocksOf(text: string): Block[] {
  return readChecklist(text)
    .slice(0, MAX_BLOCKS)
    .map((item) => ({ ...item, id: digestOf(item.text, ...item.context), written: writtenIn(item) }));
}

/** `inDoubt` has the ids of the boxes that were ticked before they were read. They are still to be read. */
export function outlineOf(text: string, inDoubt: string[]): Outline {
  const blocks = blocksOf(text);
  const open = distinct(blocks.filter(isOpen));
  const kept = new Set(within(open.slice(0, MAX_OPEN_BLOCKS), MAX_OPEN_LINES));
  const ticked = new Set(
    within(
      blocks.filter((block) => !isOpen(block)),
      MAX_OPEN_LINES,
    ),
  );
  const all = blocks.filter((block) => kept.has(block) || ticked.has(block)).flatMap(linesOf);
  const isWanted = ({ block }: Line) => isOpen(block) || inDoubt.includes(block.id);

  const sections = sectionsOf(all.filter(({ block }) => block.written?.form !== 'field'));
  return {
    lines: all.filter(({ block }) => isOpen(block)),
    sections: within(
      sections.filter(({ lines }) => lines.some(isWanted)),
      MAX_READ_LINES,
    ),
    ticked: all.filter(({ block }) => !isOpen(block)),
    openBlocks: open.length,
    keptBlocks: kept.size,
  };
}

const isOpen = ({ box }: Block) => box !== 'ticked';

function distinct(blocks: Block[]): Block[] {
  const seen = new Set<string>();
  return blocks.filter(({ id }) => !seen.has(id) && seen.add(id));
}

/** Takes, in order, each of these that still fits in `room` lines. */
export function within<T extends { lines: unknown[] }>(all: T[], room: number): T[] {
  let left = room;
  return all.filter(({ lines }) => {
    const fits = lines.length <= left;
    if (fits) left -= lines.length;
    return fits;
  });
}

function linesOf(block: Block): Line[] {
  const texts = block.text.split('\n');
  const [above, first] = [digestOf(...block.context), digestOf(texts[0] ?? '')];
  return texts.map((text, index) => ({
    // The same step under two items is two lines.
    key: `${digestOf(text, index > 0 ? first : '')}.${above}`,
    number: block.lines[index] ?? block.line,
    text,
    block,
  }));
}

function sectionsOf(lines: Line[]): Section[] {
  const parts: Line[][] = [];
  for (const line of lines) {
    const last = parts.at(-1);
    if (last?.[0]?.block.section === line.block.section && last.length < LINES_A_READING) last.push(line);
    else parts.push([line]);
  }
  return parts.map((part) => ({
    digest: derivedId(part.map(({ key }) => key).join()).slice(0, 12),
    lines: part,
  }));
}
