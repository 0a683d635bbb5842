import { z } from 'zod';
import { describeTime } from '../../core/accounts/local-time.ts';
import { MINUTE } from '../../platform/clock.ts';
import { shortened } from '../../text/text.ts';
import { Entry, isActedOn, LEAST_EVERY_MS } from './meaning.ts';
import type { Line, Section } from './outline.ts';
import { refusalOf, WEEKDAYS } from './timing.ts';

const LINE_CHARS = 1000;
const TITLE_CHARS = 300;

/** The fields are loose, so that one bad item does not spoil the others. */
const Said = z.object({
  lines: z.array(z.number()),
  kind: z.string().describe('standing, routine, once, note or hours'),
  cron: z.array(z.string()).default([]),
  everyMinutes: z.number().nullable().default(null),
  at: z.string().nullable().default(null),
  zone: z.string().nullable().default(null),
  hours: z
    .array(
      z.object({
        days: z.array(z.string()).describe(WEEKDAYS.join(', ')),
        from: z.string(),
        until: z.string(),
      }),
    )
    .default([]),
  wholeFile: z.boolean().default(false),
  reminder: z.boolean().default(false),
});
type Said = z.infer<typeof Said>;

export const Answer = z.object({ checklist: z.array(Said) });

/** Each line that the reader is shown, by its number in the file, counted from 1. Every box is shown open. */
function shownLines(sections: Section[]): Map<number, string> {
  const shown = new Map<number, string>();
  for (const { block, number, text } of sections.flatMap(({ lines }) => lines)) {
    for (const [index, line] of block.contextLines.entries()) {
      const marks = line <= block.section ? `${'#'.repeat(block.context.length - index)} ` : '';
      shown.set(line + 1, marks + shortened(block.context[index] ?? '', TITLE_CHARS).replaceAll('\n', ' '));
    }
    const marker = number > block.line ? '    ' : block.box === 'none' ? '- ' : '- [ ] ';
    shown.set(number + 1, marker + shortened(text, LINE_CHARS));
  }
  return shown;
}

export function questionOn(sections: Section[], now: number, zone: string): string {
  const lines = [...shownLines(sections)]
    .sort(([a], [b]) => a - b)
    .map(([number, text]) => `${number}| ${text}`);
  return [`It is ${describeTime(now, zone)} in the person's zone, ${zone}.`, '', ...lines].join('\n');
}

/** Keeps each item that cites lines that were shown, and whose timing the scheduler takes. */
export function entriesIn(items: Said[], sections: Section[], now: number, zone: string): Entry[] {
  const shown = shownLines(sections);
  const lines = sections.flatMap((section) => section.lines);
  const cited = new Set<string>();
  return items.slice(0, 2 * lines.length).flatMap((said) => {
    // A blank line between two real ones is no invention.
    const ends = [Math.min(...said.lines), Math.max(...said.lines)];
    const entry = ends.every((number) => shown.has(number)) && entryOf(said);
    if (!entry || refusalOf(entry, now, zone)) return [];

    const role = isActedOn(entry) ? 'item' : entry.kind;
    const own = linesOf(said, lines).filter(({ key, text }) => {
      // The reader has not seen the end of a long line, so it cannot say that the line asks for nothing.
      const isTaken = cited.has(role + key) || (role !== 'item' && text.length > LINE_CHARS);
      cited.add(role + key);
      return !isTaken;
    });
    return [...new Set(own.map(({ block }) => block.section))].map((section) => ({
      ...entry,
      keys: own.filter(({ block }) => block.section === section).map(({ key }) => key),
    }));
  });
}

/** Active hours that are stated in a heading alone go with the first line under it. */
function linesOf({ lines: numbers, kind }: Said, lines: Line[]): Line[] {
  const cited = lines.filter(({ number }) => numbers.includes(number + 1));
  if (cited.length > 0 || kind !== 'hours') return cited;
  return lines
    .filter(({ block }) => block.contextLines.some((line) => numbers.includes(line + 1)))
    .slice(0, 1);
}

function entryOf({
  kind,
  cron,
  everyMinutes,
  at,
  zone,
  hours,
  wholeFile,
  reminder,
}: Said): Entry | undefined {
  const everyMs = everyMinutes !== null && everyMinutes > 0 && Math.round(everyMinutes * MINUTE);
  const timings = [
    ...cron.map((expr) => ({ kind: 'cron', expr: expr.trim() })),
    ...(everyMs === false ? [] : [{ kind: 'every', everyMs: Math.max(everyMs, LEAST_EVERY_MS) }]),
    ...(at ? [{ kind: 'at', at }] : []),
  ];
  return Entry.safeParse({
    kind: kind === 'standing' && timings.length > 0 ? 'routine' : kind,
    timings: kind === 'note' || kind === 'hours' ? [] : timings,
    zone: zone ? regionOf(zone) : null,
    hours: hours.map((span) => ({ ...span, until: span.until === '24:00' ? '00:00' : span.until })),
    ...{ keys: [], wholeFile, reminder },
  }).data;
}

const REGIONS: Record<string, string> = {
  E: 'America/New_York',
  C: 'America/Chicago',
  M: 'America/Denver',
  P: 'America/Los_Angeles',
};

/**
 * `Intl` takes "EST" for a zone with no daylight saving, and "BST" for Dhaka. So a short name is either one that
 * can mean only one region, or is refused.
 */
function regionOf(zone: string): string {
  if (zone.includes('/') || /^(UTC|GMT|CET|EET)$/.test(zone)) return zone;
  return (zone !== 'CST' && REGIONS[/^([ECMP])[SD]?T$/.exec(zone)?.[1] ?? '']) || '';
}
