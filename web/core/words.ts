import cronstrue from 'cronstrue';
import type { Schedule } from '../../lib/client/index.ts';

const DAY_MS = 86_400_000;
const UNITS = { week: 7 * DAY_MS, day: DAY_MS, hour: 3_600_000, minute: 60_000, second: 1000 };

export const counted = (count: number, thing: string) => `${count} ${thing}${count === 1 ? '' : 's'}`;
export const capitalised = (text: string) =>
  text.charAt(0).toUpperCase() + text.slice(1).replaceAll('_', ' ');
export const dollars = (usd: number) => (usd > 0 && usd < 0.005 ? '<$0.01' : `$${usd.toFixed(2)}`);

/** In the device's zone: "today, 15:00" or "Mon 2 Mar, 15:00". */
export function when(instant: string): string {
  const [date, now] = [new Date(instant), new Date()];
  const days = Math.round((Date.parse(date.toDateString()) - Date.parse(now.toDateString())) / DAY_MS);
  const year = date.getFullYear() === now.getFullYear() ? undefined : 'numeric';
  const day =
    ['yesterday', 'today', 'tomorrow'][days + 1] ??
    date.toLocaleDateString([], { weekday: 'short', day: 'numeric', month: 'short', year });
  return `${day}, ${date.toLocaleTimeString([], { timeStyle: 'short' })}`;
}

export function inWords({ schedule, timezone }: Schedule): string {
  if (schedule.kind === 'at') return `Once, ${when(schedule.at)}`;
  if (schedule.kind === 'every') {
    const [unit = 'second', ms = 1000] =
      Object.entries(UNITS).find(([, size]) => schedule.everyMs % size === 0) ?? [];
    return `Every ${schedule.everyMs === ms ? unit : counted(schedule.everyMs / ms, unit)}`;
  }
  const words = cronstrue.toString(schedule.expr, {
    throwExceptionOnParseError: false,
    verbose: true,
    trimHoursLeadingZero: true,
    use24HourTimeFormat: !new Intl.DateTimeFormat([], { hour: 'numeric' }).resolvedOptions().hour12,
  });
  const zone = timezone === Intl.DateTimeFormat().resolvedOptions().timeZone ? '' : ` (${timezone})`;
  return (words.startsWith('An error') ? schedule.expr : words.replace(', only on ', ', every ')) + zone;
}

const WATCHED = new Map([
  ['web_fetch', 'the page'],
  ['web_search', 'a search for'],
  ['read', 'the file'],
  ['bash', 'the output of'],
]);

/** A connector's tool is such as `mail/read_mail`. */
export function watchInWords({ tool, input }: NonNullable<Schedule['watch']>): string {
  const values = Object.values(input)
    .flat()
    .filter((value) => typeof value === 'string')
    .join(', ');
  const own = WATCHED.get(tool);
  return own ? `${own} ${values}` : `${capitalised(tool.replace('/', ', '))}${values && ` (${values})`}`;
}

/** An author is such as `user` or `run:ID`. */
export function whoIs(author: string): string {
  const kind = author.replace(/:.*/, '');
  return (
    new Map([
      ['user', 'You'],
      ['owner', 'You'],
      ['run', 'The agent'],
      ['dream', 'A dream'],
    ]).get(kind) ?? capitalised(kind)
  );
}

/** Those of a conversation are such as `session:main/12`. */
export const sessionIn = (path: string) => /^session:([^/]+)\/\d+$/.exec(path)?.[1];
