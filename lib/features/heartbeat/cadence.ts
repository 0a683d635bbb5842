import type { ChecklistItem } from '../../core/workspace/checklist.ts';
import { DAY, HOUR, MINUTE } from '../../platform/clock.ts';
import { readTiming } from '../schedules/index.ts';
import { datesIn, daysIn, hoursIn, timesIn } from './clock-words.ts';

const LEAST_EVERY_MS = 5 * MINUTE;

/** When an item is due, according to its own words. `exprs` are cron expressions in the user's zone. */
export type Cadence = { kind: 'every'; ms: number } | { kind: 'clock'; exprs: string[]; repeats: boolean };

const UNITS: [RegExp, number][] = [
  [/^(m|min\w*|分钟?)$/, MINUTE],
  [/^(h|hrs?|hours?|stunden?|horas?|heures?|小时|時間|钟头)$/, HOUR],
  [/^(d|days?|tage?n?|días?|jours?|天|日)$/, DAY],
  [/^(w|weeks?|wochen?|semanas?|semaines?|周|星期|週)$/, 7 * DAY],
  [/^(months?|monate?|mes|meses|mois|月)$/, 30 * DAY],
];

const COUNTS: Record<string, number> = {
  once: 1,
  twice: 2,
  other: 2,
  two: 2,
  three: 3,
  few: 3,
  four: 4,
  six: 6,
  twelve: 12,
  半: 0.5,
  一: 1,
  两: 2,
  二: 2,
  三: 3,
  四: 4,
  六: 6,
};
const COUNT = `(\\d{1,4}(?:\\.\\d)?|${Object.keys(COUNTS).join('|')})(?: ?[-–~] ?\\d{1,4})?`;
const UNIT = '([a-zí]+|分钟?|小时|時間|钟头|星期|[天日周週月])';

const EVERY = new RegExp(
  `(?:\\b(?:every|each|interval:|alle|jeden?|cada|toutes les|tous les|chaque)|[每毎]隔?) ?["']?(?:${COUNT})? ?个?${UNIT}`,
  'g',
);
const TIMES_A = new RegExp(`${COUNT} ?(?:times|x)? ?(?:\\ba |per |/)${UNIT}`, 'g');
const ADVERBS: [RegExp, number][] = [
  [/\b(hourly|stündlich)\b/, HOUR],
  [/\b(daily|nightly|täglich|diariamente|quotidien)/, DAY],
  [/\b(weekly|wöchentlich)\b/, 7 * DAY],
  [/\b(monthly|monatlich)\b/, 30 * DAY],
];

const RECURS =
  /\b(every|each|daily|weekly|monthly|weekdays|weekends|(sun|mon|tues|wednes|thurs|fri|satur)days|chaque|jeden|cada)\b|[每毎]|工作日/;

/** In an item with a checkbox, "the weekly report" names a thing, and says nothing of when. */
const ADJECTIVE = /\b(hourly|daily|nightly|weekly|monthly) (?!at\b|on\b|and\b|by\b|\d)(?=\p{L})/gu;

/** Text that sets no timing: a record of the past, or the title that says how often the heartbeat itself runs. */
const NOT_TIMING = /\blast (run|checked|done)[^;\n]*|^\P{L}*heartbeat\b.*/gu;

/** Reads the cadence from the item's own words, or else from the nearest heading that gives one. */
export function cadenceOf({ text, context, box }: ChecklistItem): Cadence | undefined {
  const written = cronIn(text);
  if (written) return { kind: 'clock', exprs: [written], repeats: true };

  const parts = [text, ...context].map((part, index) => {
    const plain = part
      .slice(0, 2000)
      .normalize('NFKC')
      .toLowerCase()
      .replace(/[*_`]/g, '')
      .replace(NOT_TIMING, '');
    return box !== 'none' && index === 0 ? plain.replace(ADJECTIVE, '') : plain;
  });
  const timingText = parts.find((part) => intervalIn(part) || timesIn(part).length > 0 || daysIn(part));
  if (timingText === undefined) return undefined;

  const [every, times, date] = [intervalIn(timingText), timesIn(timingText), datesIn(timingText)];
  const days = parts.slice(parts.indexOf(timingText)).map(daysIn).find(Boolean);
  const recurs = parts.some((part) => RECURS.test(part));
  if (every && every < DAY) return withinHours(Math.max(LEAST_EVERY_MS, every), hoursIn(timingText), days);
  if (every && !days && !date && (times.length === 0 || every > DAY)) return { kind: 'every', ms: every };
  // "Send it by Friday" is a deadline, and the item is due until then.
  if (times.length === 0 && !recurs) return undefined;
  const exprs = (times.length > 0 ? times : ['0 9']).map(
    (time) => `${time} ${date ? `${date} *` : `* * ${days ?? '*'}`}`,
  );
  return exprs.every(willOccur)
    ? { kind: 'clock', exprs, repeats: recurs || (box === 'none' && !date) }
    : undefined;
}

function withinHours(ms: number, hours: string | undefined, days: string | undefined): Cadence {
  if (!hours && !days) return { kind: 'every', ms };
  const step =
    ms < HOUR ? `*/${Math.round(ms / MINUTE)} ${hours ?? '*'}` : `0 ${hours ?? '*'}/${Math.round(ms / HOUR)}`;
  const expr = `${step} * * ${days ?? '*'}`;
  return willOccur(expr) ? { kind: 'clock', exprs: [expr], repeats: true } : { kind: 'every', ms };
}

function cronIn(text: string): string | undefined {
  const expr = /\b(?:cron|schedule): *["'`]?((?:[\d*/,-]+ ){4}[\w*/,#-]+)/i.exec(text.slice(0, 2000))?.[1];
  return expr && willOccur(expr) && !/^\*(\/[1-4])? /.test(expr) ? expr : undefined;
}

function willOccur(expr: string): boolean {
  try {
    return Boolean(readTiming({ kind: 'cron', expr }, Date.UTC(2026, 0), 'UTC'));
  } catch {
    return false;
  }
}

function intervalIn(text: string): number | undefined {
  const unitOf = (word = '') => UNITS.find(([pattern]) => pattern.test(word))?.[1] ?? 0;
  const countOf = (word = '1') => COUNTS[word] ?? Number(word);
  const found = [
    ...[...text.matchAll(/(?:every|interval:) ?["']?(\d{1,3})h ?(\d\d?)m/g)].map(
      ([, hours, minutes]) => Number(hours) * HOUR + Number(minutes) * MINUTE,
    ),
    ...[...text.matchAll(TIMES_A)].map(([whole, count, unit]) =>
      /once|twice|times|x/.test(whole) ? unitOf(unit) / countOf(count) : 0,
    ),
    ...[...text.matchAll(EVERY)].map(([, count, unit]) => unitOf(unit) * countOf(count)),
    ...ADVERBS.map(([pattern, ms]) => (pattern.test(text) ? ms : 0)),
  ];
  const ms = found.find((one) => one > 0 && Number.isFinite(one));
  return ms && Math.round(ms);
}
