import { IntlMessageFormat } from 'intl-messageformat';
import { LRUCache } from 'lru-cache';
import { chooseCatalogue } from './catalogues/choose.ts';
import { CATALOGUES, type Catalogue, type MessageKey } from './catalogues/index.ts';
import { MARK } from './forgotten.ts';

/** How one person reads. */
export interface Locale {
  /** A BCP 47 tag, or null if they have chosen none. */
  language: string | null;
  timezone: string;
}

/** A message formats a date with `{at, date, day}`, `{at, date, longDay}`, `{at, date, moment}` or `{at, time, clock}`, and dollars with `{cost, number, usd}`. */
export type Params = Record<string, string | number | Date>;

type CodeOf<Key> = Key extends `notice.${infer Code}` ? Code : never;
export type NoticeCode = CodeOf<MessageKey>;

/** Writes for one person, in their language and time zone. All text that code shows to a user comes from here. */
export interface Words {
  say(key: MessageKey, params?: Params): string;
  /** A notice keeps its code and parameters, for a client that words its own. A date is kept in ISO 8601. */
  notice(
    code: NoticeCode,
    params?: Params,
  ): { code: string; message: string; params: Record<string, string | number> };
  /** Returns a stored text with the marks of a forget in this language. It is for showing, and never for storing back. */
  marked(text: string): string;
  /** Joins items as in "a, b and c". */
  list(items: string[], type?: 'conjunction' | 'disjunction'): string;
  /** The tag to give `Intl`. */
  locale: string;
}

/** Making a formatter takes far longer than using one. */
const made = new LRUCache<string, Words>({ max: 200 });

export function wordsIn({ language, timezone }: Locale): Words {
  const key = `${language} ${timezone}`;
  const words = made.get(key) ?? makeWords(...chooseCatalogue(CATALOGUES, language), timezone);
  made.set(key, words);
  return words;
}

function makeWords(locale: string, catalogue: Catalogue, timeZone: string): Words {
  const day = { timeZone, weekday: 'short', day: 'numeric', month: 'short' } as const;
  const clock = { timeZone, hour: 'numeric', minute: '2-digit' } as const;
  const formats = {
    date: { day, longDay: { ...day, weekday: 'long', month: 'long' }, moment: { ...day, ...clock } },
    time: { clock },
    number: { usd: { style: 'currency', currency: 'USD', currencyDisplay: 'narrowSymbol' } },
  } as const;
  const compiled = new Map<MessageKey, IntlMessageFormat>();

  const marked = (text: string) => text.replaceAll(MARK, catalogue['forget.mark']);
  const say: Words['say'] = (key, params) => {
    const message =
      compiled.get(key) ?? new IntlMessageFormat(catalogue[key], locale, formats, { ignoreTag: true });
    compiled.set(key, message);
    return marked(String(message.format(params)));
  };
  return {
    say,
    marked,
    notice: (code, params = {}) => ({ code, message: say(`notice.${code}`, params), params: asJson(params) }),
    list: (items, type) => new Intl.ListFormat(locale, { type }).format(items),
    locale,
  };
}

function asJson(params: Params): Record<string, string | number> {
  return Object.fromEntries(
    Object.entries(params).map(([name, value]) => [
      name,
      value instanceof Date ? value.toISOString() : value,
    ]),
  );
}
