import { z } from 'zod';
import { SECOND } from '../../platform/clock.ts';
import type { ThreadTask } from '../../platform/threads.ts';
import { linesOf } from '../../text/text.ts';
import { inert } from '../../text/urls.ts';

/** `untrusted` marks text from outside (a page, an email) and anything made in a context that held some. */
export const Trust = z.enum(['trusted', 'untrusted']);
export type Trust = z.infer<typeof Trust>;

/** The first and last line of a range, counted from 1. */
export const LineRange = z
  .tuple([z.number(), z.number()])
  // As `prefixItems`, the OpenAPI document would allow any length.
  .meta({ type: 'array', items: { type: 'number' }, minItems: 2, maxItems: 2 });
export type LineRange = z.infer<typeof LineRange>;

/** More ranges than this would not fit in a version's note. */
const MAX_RANGES = 64;

export function leastTrusted(labels: Trust[]): Trust {
  return labels.includes('untrusted') ? 'untrusted' : 'trusted';
}

/** Text as a client may show it. Untrusted text is made inert, and only the `live` addresses stay as links. */
export function inertIfUntrusted(text: string, trust: Trust, live: Iterable<string> = []): string {
  return trust === 'trusted' ? text : inert(text, new Set(live));
}

export function trustOfLines(untrusted: LineRange[], first = 1, last = Number.POSITIVE_INFINITY): Trust {
  return untrusted.some(([start, end]) => start <= last && end >= first) ? 'untrusted' : 'trusted';
}

/**
 * The untrusted lines of a new version. A line keeps its label wherever it moves, and a line that is
 * new takes its writer's.
 */
export function carryLabels(
  before: { text: string; untrusted: LineRange[] },
  text: string,
  writer: Trust,
): LineRange[] {
  if (writer === 'trusted' && before.untrusted.length === 0) return [];

  const known = new Map<string, Trust>();
  for (const [index, line] of linesOf(before.text).entries()) {
    if (known.get(line) !== 'untrusted')
      known.set(line, trustOfLines(before.untrusted, index + 1, index + 1));
  }

  const ranges: LineRange[] = [];
  for (const [index, line] of linesOf(text).entries()) {
    if (line.trim() === '' || (known.get(line) ?? writer) === 'trusted') continue;
    const open = ranges.at(-1);
    // Past the limit the last range widens: a label may cover too much, never too little.
    if (open && (open[1] === index || ranges.length === MAX_RANGES)) open[1] = index + 1;
    else ranges.push([index + 1, index + 1]);
  }
  return ranges;
}

export const labelling: ThreadTask<
  { before: Parameters<typeof carryLabels>[0]; text: string; writer: Trust },
  LineRange[]
> = {
  name: 'labelling',
  activity: 'Comparing the file with its last version',
  deadlineMs: 30 * SECOND,
  size: ({ before, text }) => before.text.length + text.length,
  run: ({ before, text, writer }) => carryLabels(before, text, writer),
};
