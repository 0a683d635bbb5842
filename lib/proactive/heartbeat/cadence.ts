import { DAY, HOUR, MINUTE } from '../../platform/clock.ts';
import type { ChecklistItem } from '../../workspace/checklist.ts';

const LEAST_EVERY_MS = 5 * MINUTE;
const MAX_TIMES = 12;

/** When an item says that it is due. `exprs` are cron expressions in the user's zone. */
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

const CLOCK =
  /(?<![\d:.])(上午|早上|中午|下午|晚上)?(\d{1,2})(?::(\d\d)(?::\d\d)? ?([ap]\.?m\b)?| ?([ap]\.?m\b)| ?uhr\b|[点時](半|\d{1,2})?)(?!:?\d)/g;

/** Times that bound something, or date it, and do not say when it is due. */
const NOT_DUE =
  /\d{4}-\d\d-\d\d[ t]\d\d?:\d\d|\b(?:after|before|until|till|since|between|from|by) [\d:]{1,5} ?(?:[ap]m)?(?: (?:and|to) [\d:]{1,5} ?(?:[ap]m)?)?|[\d:]{1,5} ?(?:[ap]m)? ?[-–~至到] ?\d{1,2}(?::\d\d| ?[ap]m|点)(?: ?[ap]m)?|[\d:点]{2,6}[之以]?[前后]/g;

const PARTS_OF_DAY: [RegExp, string][] = [
  [/\b(every|each) (\w+day )?morning|^\P{L}*mornings?\b|每天?早[上晨]?|毎朝/u, '0 8'],
  [/\b(every|each) (\w+day )?(evening|night)|^\P{L}*evenings?\b|每天?晚上?|毎晩/u, '0 19'],
];

const WEEKDAYS = ['sun', 'mon', 'tues', 'wednes', 'thurs', 'fri', 'satur'].map(
  (stem, day) =>
    new RegExp(
      `\\b${stem}days?\\b|(周|星期)${['[日天]', '一(?!次)', '二', '三(?!次)', '四', '五', '六'][day]}`,
    ),
);
const RECURS = /\b(every|each|daily|weekly|weekdays|weekends|\w+days)\b|[每毎]|工作日/;

/** From the item's own words, or else from the nearest heading that has any. */
export function cadenceOf({ text, context, box }: ChecklistItem): Cadence | undefined {
  const [own = '', ...above] = [text, ...context].map((part) =>
    part.slice(0, 2000).normalize('NFKC').toLowerCase().replace(/[*_`]/g, ''),
  );
  const parts = [own, ...above];
  const said = parts.find((part) => intervalIn(part) || timesIn(part).length > 0 || daysIn(part));
  if (said === undefined) return undefined;
  const every = intervalIn(said);
  const times = timesIn(said);
  const days = parts.slice(parts.indexOf(said)).map(daysIn).find(Boolean);
  const repeats = parts.some((part) => RECURS.test(part)) || box === 'none';
  if (every && (every < DAY || (!days && (times.length === 0 || every > DAY))))
    return { kind: 'every', ms: Math.max(LEAST_EVERY_MS, every) };
  // "Send it by Friday" is a deadline, and the item is due until then.
  if (times.length === 0 && !parts.some((part) => RECURS.test(part))) return undefined;
  return {
    kind: 'clock',
    exprs: (times.length > 0 ? times : ['0 9']).map((time) => `${time} * * ${days ?? '*'}`),
    repeats,
  };
}

function intervalIn(text: string): number | undefined {
  const unitOf = (word = '') => UNITS.find(([pattern]) => pattern.test(word))?.[1];
  const countOf = (word = '1') => COUNTS[word] ?? Number(word);
  const found = [
    ...[...text.matchAll(TIMES_A)].map(([whole, count, unit]) =>
      /once|twice|times|x/.test(whole) ? (unitOf(unit) ?? 0) / countOf(count) : 0,
    ),
    ...[...text.matchAll(EVERY)].map(([, count, unit]) => (unitOf(unit) ?? 0) * countOf(count)),
    ...ADVERBS.map(([pattern, ms]) => (pattern.test(text) ? ms : 0)),
  ];
  const ms = found.find((one) => one > 0 && Number.isFinite(one));
  return ms && Math.round(ms);
}

/** Each as cron's minute and hour. */
function timesIn(text: string): string[] {
  const times = [...text.replace(NOT_DUE, ' ').matchAll(CLOCK)].flatMap(
    ([, part, hours, minutes, suffix, bare, rest]) => {
      const half = suffix ?? bare ?? (part === '下午' || part === '晚上' ? 'p' : undefined);
      const hour =
        half && Number(hours) <= 12 ? (Number(hours) % 12) + (half.startsWith('p') ? 12 : 0) : Number(hours);
      const minute = rest === '半' ? 30 : Number(minutes ?? rest ?? 0);
      return hour < 24 && minute < 60 ? `${minute} ${hour}` : [];
    },
  );
  return [
    ...new Set(
      times.length > 0 ? times : PARTS_OF_DAY.flatMap(([pattern, time]) => (pattern.test(text) ? time : [])),
    ),
  ].slice(0, MAX_TIMES);
}

function daysIn(text: string): string | undefined {
  if (/\bweekdays?\b|\bmon(day)? ?(-|–|to) ?fri|工作日|平日|周一[至到]周?五/.test(text)) return '1-5';
  if (/\bweekends\b|\bevery weekend|每个?周末/.test(text)) return '0,6';
  return WEEKDAYS.flatMap((pattern, day) => (pattern.test(text) ? day : [])).join(',') || undefined;
}
