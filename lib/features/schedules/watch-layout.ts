import { SECOND } from '../../platform/clock.ts';
import { derivedId } from '../../platform/ids.ts';
import type { ThreadTask } from '../../platform/threads.ts';
import { slice } from '../../text/text.ts';

/** This much of a result is kept, to say what changed. A change beyond it is still noticed. */
export const KEPT_CHARS = 400_000;

/** A record that fits in this many characters stays on one line, so that a changed field is shown with the others. */
const LINE_CHARS = 500;
const LONG_LINE = new RegExp(`.{1,${LINE_CHARS}}`, 'gsu');

/** JavaScript would round a number with more digits than this, such as an id. */
const EXACT_DIGITS = 15;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

export const layingOut: ThreadTask<string, { digest: string; text: string }> = {
  name: 'watch-layout',
  activity: 'Comparing the result',
  deadlineMs: 20 * SECOND,
  size: (content) => content.length,
  run(content) {
    const lines =
      jsonLines(content) ?? content.split('\n').flatMap((line) => jsonLines(line) ?? line.trimEnd());
    const whole = lines.join('\n').trimEnd();
    const kept = slice(whole, 0, KEPT_CHARS).split('\n').flatMap(wrapped);
    return { digest: derivedId(whole), text: `${kept.join('\n')}\n`.toWellFormed() };
  },
};

/** JSON is compared as data: the order of an object's keys, and the spacing, do not count. */
function jsonLines(text: string): string[] | undefined {
  if (!/^\s*[[{]/.test(text)) return undefined;
  try {
    const exact = text.replace(STRING_OR_NUMBER, (token) =>
      token.startsWith('"') || token.length <= EXACT_DIGITS ? token : `"${token}"`,
    );
    return linesFor(JSON.parse(exact));
  } catch {
    return undefined;
  }
}

function linesFor(value: unknown, label = ''): string[] {
  if (typeof value !== 'object' || value === null) return [label + JSON.stringify(value)];
  const isList = Array.isArray(value);
  const parts = isList
    ? value.map((item) => linesFor(item))
    : Object.entries(value)
        .sort(([a], [b]) => (a < b ? -1 : 1))
        .map(([key, item]) => linesFor(item, `${JSON.stringify(key)}: `));
  const [lines, open, close] = [parts.flat(), label + (isList ? '[' : '{'), isList ? ']' : '}'];
  const hasRecords = isList && value.some((item) => typeof item === 'object' && item !== null);
  const fits =
    lines.length === parts.length && lines.reduce((sum, line) => sum + line.length, 0) <= LINE_CHARS;
  return fits && !hasRecords ? [open + lines.join(', ') + close] : [open, ...lines, close];
}

/** A long line is broken at its own marks, so that one change does not move every later break. */
function wrapped(line: string): string[] {
  if (line.length <= LINE_CHARS) return [line];
  return line.split(/(?<=[.!?;] |[。！？；>])/).flatMap((part) => part.match(LONG_LINE) ?? []);
}
