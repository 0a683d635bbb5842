import cronstrue from 'cronstrue';
import 'cronstrue/locales/zh_CN.js';
import 'cronstrue/locales/zh_TW.js';
import type { Schedule } from '../../lib/client/index.ts';
import { locale, say, sayIfKnown } from './say.ts';

const DAY_MS = 86_400_000;
const UNITS = [
  ['week', 7 * DAY_MS],
  ['day', DAY_MS],
  ['hour', 3_600_000],
  ['minute', 60_000],
] as const;

export const capitalised = (text: string) =>
  text.charAt(0).toUpperCase() + text.slice(1).replaceAll('_', ' ');
export const dollars = (usd: number) => (usd > 0 && usd < 0.005 ? '<$0.01' : `$${usd.toFixed(2)}`);

export const agentName = ({ name }: { name: string }) => (name === 'main' ? say('common.mainAgent') : name);

/** Such as "Japan Standard Time". */
export function zoneName(timeZone: string): string {
  const parts = new Intl.DateTimeFormat(locale(), { timeZone, timeZoneName: 'longGeneric' }).formatToParts();
  return parts.find(({ type }) => type === 'timeZoneName')?.value ?? timeZone;
}

/** In the device's zone: "today" or "Mon 2 Mar". */
export function dayOf(instant: string): string {
  const [date, now] = [new Date(instant), new Date()];
  const days = Math.round((Date.parse(date.toDateString()) - Date.parse(now.toDateString())) / DAY_MS);
  if (Math.abs(days) <= 1)
    return new Intl.RelativeTimeFormat(locale(), { numeric: 'auto' }).format(days, 'day');
  const year = Math.abs(days) < 180 ? undefined : 'numeric';
  return date.toLocaleDateString(locale(), { weekday: 'short', day: 'numeric', month: 'short', year });
}

export const timeOf = (instant: string) =>
  new Date(instant).toLocaleTimeString(locale(), { timeStyle: 'short' });

export const when = (instant: string) => say('common.when', { day: dayOf(instant), time: timeOf(instant) });

export function inWords({ schedule, timezone }: Pick<Schedule, 'schedule' | 'timezone'>): string {
  if (schedule.kind === 'at') return say('timing.once', { when: when(schedule.at) });
  if (schedule.kind === 'every') {
    const [unit, ms] = UNITS.find(([, size]) => schedule.everyMs % size === 0) ?? ['second', 1000];
    return say(`timing.${unit}`, { count: schedule.everyMs / ms });
  }
  const zone =
    timezone === Intl.DateTimeFormat().resolvedOptions().timeZone ? '' : ` (${zoneName(timezone)})`;
  return cronInWords(schedule.expr) + zone;
}

function cronInWords(expression: string): string {
  const { language, script } = new Intl.Locale(locale()).maximize();
  const options = {
    locale: language === 'zh' ? (script === 'Hant' ? 'zh_TW' : 'zh_CN') : 'en',
    verbose: true,
    trimHoursLeadingZero: true,
    use24HourTimeFormat: !new Intl.DateTimeFormat(locale(), { hour: 'numeric' }).resolvedOptions().hour12,
  };
  try {
    return cronstrue.toString(expression, options).replace(', only on ', ', every ');
  } catch {
    return expression;
  }
}

/** A connector's tool is such as `mail/read_mail`. */
export function watchInWords({ tool, input }: NonNullable<Schedule['watch']>): string {
  const values = Object.values(input)
    .flat()
    .filter((value) => typeof value === 'string')
    .join(', ');
  const own = sayIfKnown(`watched.${tool}`);
  return own ? `${own} ${values}` : `${capitalised(tool.replace('/', ', '))}${values && ` (${values})`}`;
}

/** An author is such as `user` or `run:ID`. */
export function whoIs(author: string): string {
  const kind = author.replace(/:.*/, '').replace('owner', 'user');
  return sayIfKnown(`who.${kind}`) ?? capitalised(kind);
}

/** Sunday is 0, as in cron. 1 January 2023 was a Sunday. */
export const weekdayName = (day: number, weekday: 'long' | 'short' = 'long') =>
  new Date(2023, 0, 1 + day).toLocaleDateString(locale(), { weekday });

export const WEEK = ['Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday', 'Sunday'] as const;

/** An instant as a `datetime-local` input has it, in the device's zone. */
export function toLocalInput(instant: string | number): string {
  const date = new Date(instant);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

export const fromLocalInput = (value: string) => new Date(value).toISOString();

/** The operator's name for the app. */
export const APP_NAME = document.querySelector('meta[name=application-name]')?.getAttribute('content') ?? '';
