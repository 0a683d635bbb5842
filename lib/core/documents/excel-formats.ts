import { DAY, SECOND } from '../../platform/clock.ts';
import type { OfficeFile } from './office-file.ts';

/** Excel stores a date, a length of time and a percentage as plain numbers, and only the cell's style tells them apart. */
export type NumberKind = 'date' | 'duration' | 'percent' | 'plain';

/** The ranges of built-in formats that are dates or times, the East Asian ones among them. */
const BUILT_IN_DATES = [
  [14, 22],
  [27, 36],
  [45, 47],
  [50, 58],
] as const;
const LAST_DAY = 2_958_465;

/** The kind of number for each cell style, by the style's index. */
export async function numberKindsIn(file: OfficeFile, part: string): Promise<NumberKind[]> {
  const [codes, ids]: [Map<number, string>, number[]] = [new Map(), []];
  let section = '';
  await file.read(part, {
    open(name, { numFmtId, formatCode = '' }) {
      if (name === 'numFmts' || name === 'cellXfs') section = name;
      if (section === 'numFmts' && name === 'numFmt') codes.set(Number(numFmtId), formatCode);
      if (section === 'cellXfs' && name === 'xf') ids.push(Number(numFmtId));
    },
    close(name) {
      if (name === section) section = '';
    },
  });
  return ids.map((id) => kindOf(id, codes.get(id)));
}

function kindOf(id: number, code: string | undefined): NumberKind {
  if (code === undefined) {
    if (id === 46) return 'duration';
    if (id === 9 || id === 10) return 'percent';
    return BUILT_IN_DATES.some(([first, last]) => id >= first && id <= last) ? 'date' : 'plain';
  }
  if (/\[(h+|m+|s+)\]/i.test(code)) return 'duration';
  // Quoted text, escaped characters, colours and currencies say nothing of the number.
  const bare = code.replace(/"[^"]*"|[\\_*].|\[[^\]]*\]|general/gi, '');
  if (/[dmyhs]/i.test(bare)) return 'date';
  return bare.includes('%') ? 'percent' : 'plain';
}

/** Writes a stored number in full, whatever its cell rounds it to. A date is in ISO order. */
export function shownNumber(stored: string, kind: NumberKind, from1904: boolean): string {
  const value = Number(stored);
  if (!Number.isFinite(value)) return stored;
  // Excel keeps 15 digits, and stores 0.3 as 0.30000000000000004.
  const tidy = (number: number) => (Number.isInteger(number) ? number : Number(number.toPrecision(15)));
  if (kind === 'percent') return `${tidy(value * 100)}%`;
  if (kind === 'plain' || value < 0 || value > LAST_DAY) return String(tidy(value));

  const ms = Math.round((value * DAY) / SECOND) * SECOND;
  // Excel counts a 29 February 1900, which there never was.
  const start = from1904 ? Date.UTC(1904, 0, 1) : Date.UTC(1899, 11, value < 60 ? 31 : 30);
  const [date = '', time = ''] = new Date(start + ms).toISOString().split(/[T.]/);
  if (kind === 'duration') return `${Math.floor((ms * 24) / DAY)}${time.slice(2)}`;
  if (value < 1) return time;
  return time === '00:00:00' ? date : `${date} ${time}`;
}
