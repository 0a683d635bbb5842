import { CronPattern } from 'croner';
import { zoneName } from '../../core/accounts/local-time.ts';
import { DAY, HOUR, MINUTE } from '../../platform/clock.ts';
import type { Words } from '../../text/words.ts';
import { nextOccurrences, type Timing } from './timing.ts';

/** More times of day than this are told as a step, if they are evenly spaced. */
const MAX_TIMES = 6;
const MAX_DATES = 6;
/** A pattern with no simple wording is told by this many of its next occurrences. */
const EXAMPLES = 4;
/** The library marks a weekday with this when the pattern means it in every week of the month. */
const EVERY_WEEK = 0b111111;
const UNITS = { week: 7 * DAY, day: DAY, hour: HOUR };
const A_SUNDAY = Date.UTC(2023, 0, 1);
const A_LEAP_YEAR = 2024;

export interface Audience {
  words: Words;
  /** The user's time zone. */
  zone: string;
  now: number;
}

/** Says when a schedule runs, as in "weekdays at 15:00". */
export function timingInWords(timing: Timing, audience: Audience): string {
  const { words, zone, now } = audience;
  if (timing.kind === 'at') return words.say('timing.once', { moment: moment(timing.at, audience) });
  const next = nextOccurrences(timing, now, zone, EXAMPLES).map((at) => moment(at, audience));
  if (timing.kind === 'every')
    return words.say('timing.interval', { step: stepInWords(timing.everyMs, words), next: next[0] ?? '' });

  const when = patternInWords(new CronPattern(timing.expr, undefined, { sloppyRanges: true }), words);
  if (!when) return words.say('timing.examples', { moments: next.join(words.say('timing.separator')) });
  if (!timing.tz || timing.tz === zone) return when;
  return words.say('timing.in_zone', { when, zone: zoneName(timing.tz, words.locale) });
}

/** The year is told only if it is not this one. */
function moment(at: number, { words, zone: timeZone, now }: Audience): string {
  const yearOf = (instant: number) =>
    new Date(instant).toLocaleDateString('en', { timeZone, year: 'numeric' });
  return new Date(at).toLocaleString(words.locale, {
    timeZone,
    ...{ weekday: 'short', day: 'numeric', month: 'short', hour: 'numeric', minute: '2-digit' },
    year: yearOf(at) === yearOf(now) ? undefined : 'numeric',
  });
}

export function stepInWords(ms: number, words: Words): string {
  const [unit, size] = Object.entries(UNITS).find(([, length]) => ms % length === 0) ?? ['minute', MINUTE];
  return words.say('timing.step', { unit, count: ms / size });
}

const chosen = (flags: number[], first = 0) => flags.flatMap((flag, index) => (flag ? first + index : []));

const inUtc = (at: number, words: Words, options: Intl.DateTimeFormatOptions) =>
  new Date(at).toLocaleString(words.locale, { ...options, timeZone: 'UTC' });

function patternInWords(pattern: CronPattern, words: Words): string | undefined {
  const days = daysInWords(pattern, words);
  if (!days) return undefined;
  const times = chosen(pattern.hour).flatMap((hour) =>
    chosen(pattern.minute).map((minute) => hour * HOUR + minute * MINUTE),
  );
  const clock = (at: number) => inUtc(at, words, { hour: 'numeric', minute: '2-digit' });
  if (times.length <= MAX_TIMES) return words.say('timing.at', { days, times: words.list(times.map(clock)) });

  const [first = 0, second = 0] = times;
  const gap = second - first;
  if (times.some((time, index) => time !== first + index * gap)) return undefined;
  const stepped = {
    days,
    step: stepInWords(gap, words),
    from: clock(first),
    to: clock(times.at(-1) ?? first),
  };
  return words.say(first === 0 && times.length * gap === DAY ? 'timing.all_day' : 'timing.between', stepped);
}

function daysInWords(pattern: CronPattern, words: Words): string | undefined {
  const [dates, months] = [chosen(pattern.day, 1), chosen(pattern.month)];
  const isEveryMonth = months.length === 12;
  const isPlain =
    !pattern.lastWeekday &&
    chosen(pattern.nearestWeekdays).length === 0 &&
    pattern.dayOfWeek.every((weeks) => weeks === 0 || weeks === EVERY_WEEK);
  if (!isPlain) return undefined;
  if (pattern.starDOM) return isEveryMonth ? weekdaysInWords(chosen(pattern.dayOfWeek), words) : undefined;
  if (!pattern.starDOW || dates.length > MAX_DATES) return undefined;
  if (pattern.lastDayOfMonth)
    return isEveryMonth && dates.length === 0 ? words.say('timing.month_end') : undefined;
  if (isEveryMonth)
    return words.say('timing.monthly', {
      dates: words.list(dates.map((date) => words.say('timing.date', { date }))),
    });

  const [month = 0] = months;
  if (months.length * dates.length > 1) return undefined;
  const date = inUtc(Date.UTC(A_LEAP_YEAR, month, dates[0]), words, { day: 'numeric', month: 'long' });
  return words.say('timing.yearly', { date });
}

/** Sunday is 0. */
export function weekdaysInWords(days: number[], words: Words): string {
  if (days.length === 7) return words.say('timing.daily');
  if (days.join('') === '12345') return words.say('timing.weekdays');
  if (days.join('') === '06') return words.say('timing.weekends');
  const names = days
    .toSorted((a, b) => (a || 7) - (b || 7))
    .map((day) => inUtc(A_SUNDAY + day * DAY, words, { weekday: 'long' }));
  return words.say('timing.weekly', { days: words.list(names) });
}
