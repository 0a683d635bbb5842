import { IntlMessageFormat } from 'intl-messageformat';
import { APP_CATALOGUES, type AppKey } from '../../lib/text/catalogues/app/index.ts';
import { chooseCatalogue } from '../../lib/text/catalogues/choose.ts';
import { State } from './state.ts';

export type { AppKey };

/** The user's language as a BCP 47 tag. It is the browser's until the server has told us theirs. */
export const language = new State(navigator.language || 'en');

function wordsIn(tag: string) {
  const [locale, catalogue] = chooseCatalogue(APP_CATALOGUES, tag);
  return { locale, catalogue, compiled: new Map<AppKey, IntlMessageFormat>() };
}

let words = wordsIn(language.value);
language.listen(() => {
  words = wordsIn(language.value);
});

/** The tag to give `Intl`. */
export const locale = () => words.locale;

export function say(key: AppKey, params?: Record<string, string | number | boolean>): string {
  const { locale, catalogue, compiled } = words;
  const message = compiled.get(key) ?? new IntlMessageFormat(catalogue[key], locale, {}, { ignoreTag: true });
  compiled.set(key, message);
  return String(message.format(params));
}

const isKey = (key: string): key is AppKey => Object.hasOwn(words.catalogue, key);

/** For a name that comes from the server, which may be newer than the app. */
export const sayIfKnown = (key: string) => (isKey(key) ? say(key) : undefined);

/** Such as "a, b and c". */
export const listed = (items: string[], type: 'conjunction' | 'disjunction' = 'conjunction') =>
  new Intl.ListFormat(locale(), { type }).format(items);
