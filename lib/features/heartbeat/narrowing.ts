import { LRUCache } from 'lru-cache';
import { DAY, MINUTE } from '../../platform/clock.ts';
import { CATALOGUES } from '../../text/catalogues/index.ts';
import { wordsIn } from '../../text/words.ts';
import type { Meaning } from './meaning.ts';
import type { Block } from './outline.ts';
import { clockOf, patternOf } from './timing.ts';
import type { Written } from './written.ts';

const A_SUNDAY = Date.UTC(2023, 0, 1);
const NOON = 12 * 60;
const OUR_LANGUAGES = CATALOGUES.map(([tag]) => tag);
/** Days and months are also known by their names in these languages, and in the user's. */
const OTHER_LANGUAGES = ['de', 'es', 'fr', 'ja'];

const nameOf = (at: number, language: string, options: Intl.DateTimeFormatOptions) =>
  new Date(at).toLocaleString(language, { ...options, timeZone: 'UTC' });
const ourWords = () => OUR_LANGUAGES.map((language) => wordsIn({ language, timezone: 'UTC' }));

/** Each name for some days of the week, with those days. Sunday is 0. */
const dayNames = new LRUCache<string, [RegExp, number[]][]>({
  max: 100,
  memoMethod: (language) => [
    ...[0, 1, 2, 3, 4, 5, 6].flatMap((day) => {
      const named =
        (weekday: 'long' | 'short', flags: string) =>
        (tag: string): [RegExp, number[]] => [
          asWord(nameOf(A_SUNDAY + day * DAY, tag, { weekday }), flags),
          [day],
        ];
      // "Sun" and "sat" are words too, so a short name counts only with its capital.
      return [
        ...[...OUR_LANGUAGES, ...OTHER_LANGUAGES, language].map(named('long', 'i')),
        ...OUR_LANGUAGES.map(named('short', '')),
      ];
    }),
    ...ourWords().flatMap((words): [RegExp, number[]][] => [
      [asWord(words.say('heartbeat.weekday')), [1, 2, 3, 4, 5]],
      [asWord(words.say('heartbeat.weekend')), [0, 6]],
    ]),
  ],
});

function asWord(name: string, flags = 'i'): RegExp {
  return new RegExp(`(?<![a-zA-Z\\d])${name.replace(/[.*+?^${}()|[\]\\]/g, '\\$&')}s?(?![a-zA-Z\\d])`, flags);
}

/**
 * Tells whether code can see in the block's own words that a reading of its written timing is right. The time of
 * day must stay, and each day, date or zone that the reading adds must be named in the block or above it.
 */
export function isBorneOut(
  reading: Meaning,
  block: Block,
  written: Written,
  language: string | null,
): boolean {
  const [[own], [read, another]] = [written.meaning.timings, reading.timings];
  if (own?.kind !== 'cron' || !read || another || read.kind === 'every') return false;
  const parts = [block.text, ...block.context].map((part) => part.slice(0, 2000));
  // Chinese has two words for the day of a month, and `Intl` gives only the formal one.
  const text = parts.join('\n').replace(/(?<=\d)[号號]/g, '日');
  const city = reading.zone?.split('/').at(-1)?.replaceAll('_', ' ');
  if (city && reading.zone !== written.meaning.zone && !asWord(city).test(text)) return false;
  if (read.kind === 'cron' && reading.kind === 'once' && block.box === 'none') return false;
  if (read.kind === 'cron' && read.expr === own.expr) return true;
  if (written.form !== 'time') return false;

  const [minute = 0] = patternOf(own.expr).minutes;
  const mayBeLater =
    written.mayBeAfternoon || (minute < NOON && namesPartOfDay(text, minute + NOON, language));
  const times = mayBeLater ? [minute, minute + NOON] : [minute];
  if (read.kind === 'at')
    return times.some((time) => read.at.slice(11) === clockOf(time)) && namesDate(text, read.at, language);

  const { minutes, weekdays, dates } = patternOf(read.expr);
  if (minutes.length !== 1 || !times.includes(minutes[0] ?? -1)) return false;
  if (!/^\d+ \d+ (\d+ \* \*|\* \* [\w*,-]+)$/.test(read.expr) || /l$/i.test(read.expr)) return false;
  if (dates)
    return ourWords().some((words) => asWord(words.say('timing.date', { date: dates[0] ?? 0 })).test(text));
  const named = dayNames.memo(language ?? 'en').flatMap(([name, days]) => (name.test(text) ? days : []));
  return weekdays.length === 7 || (named.length > 0 && named.every((day) => weekdays.includes(day)));
}

/** Whether the text names the part of the day in which this minute falls, such as "at night". */
function namesPartOfDay(text: string, minute: number, language: string | null): boolean {
  return [...OUR_LANGUAGES, ...OTHER_LANGUAGES, language ?? 'en'].some((tag) =>
    text.toLowerCase().includes(nameOf(A_SUNDAY + minute * MINUTE, tag, { dayPeriod: 'long' }).toLowerCase()),
  );
}

function namesDate(text: string, at: string, language: string | null): boolean {
  const date = at.slice(0, 10);
  const instant = Date.parse(date);
  const names = [...OUR_LANGUAGES, ...OTHER_LANGUAGES, 'en-US', 'en-GB', language ?? 'en'].flatMap((tag) =>
    (['long', 'short'] as const).map((month) => nameOf(instant, tag, { month, day: 'numeric' })),
  );
  const lower = text.toLowerCase();
  return [date, ...names].some((name) => {
    const start = lower.indexOf(name.toLowerCase());
    return (
      start >= 0 &&
      !/\d/.test(`${lower[start - 1] ?? ''}${/\d$/.test(name) ? lower[start + name.length] : ''}`)
    );
  });
}
