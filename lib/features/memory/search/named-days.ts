import type { ParsedResult } from 'chrono-node';
import { DAY } from '../../../platform/clock.ts';

export interface DayRange {
  first: number;
  last: number;
}

const MAX_QUERY_CHARS = 500;

/** The parser is slow to load, and most queries have nothing for it. */
const MAY_NAME_A_DATE =
  /\d[-/.]\d|\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|yesterday|today|tonight|last|this|ago)|day\b|[年月日天周週]|星期/i;

/** Words that the parser takes for dates, but that seldom are. */
const NOT_A_DATE =
  /^(now|sat|sun|wed|mon|may|(at |in the |the )?(morning|afternoon|evening|night|noon|midnight))$/i;

/** The days that a query names, in English, Chinese or Japanese. With no year, a date is the latest one so far. */
export async function namedDays(query: string, today: number): Promise<DayRange[]> {
  const text = query.slice(0, MAX_QUERY_CHARS);
  if (!MAY_NAME_A_DATE.test(text)) return [];
  const { en, ja, zh } = await import('chrono-node');
  const noon = new Date(today * DAY + DAY / 2);
  const parsers = /[年月日天周週期]/.test(text) ? [en.casual, zh.casual, ja.casual] : [en.casual];
  const found = parsers.flatMap((parser) => parser.parse(text, { instant: noon, timezone: 0 }));
  return found.filter((result) => !NOT_A_DATE.test(result.text)).flatMap((result) => rangeOf(result, today));
}

function rangeOf({ start, end, text }: ParsedResult, today: number): DayRange[] {
  if (!start.isCertain('month') && !start.isCertain('weekday')) return [];
  const at = (part: typeof start, years = 0) =>
    Date.UTC((part.get('year') ?? 0) - years, (part.get('month') ?? 1) - 1, part.get('day') ?? 1) / DAY;
  if (!start.isCertain('month')) {
    const day = at(start) > today ? at(start) - 7 : at(start);
    return [{ first: day, last: day }];
  }
  const years = !start.isCertain('year') && at(start) > today ? 1 : 0;
  const first = at(start, years);
  if (end) return [{ first, last: at(end, years) }];
  if (/week|[周週]$/i.test(text)) return [{ first: first - 4, last: first + 4 }];
  if (/year/i.test(text)) return [];
  if (start.isCertain('day') && !/month/i.test(text)) return [{ first, last: first }];
  const monthStart = first - (start.get('day') ?? 1) + 1;
  return [{ first: monthStart, last: monthStart + 30 }];
}
