import { IntlMessageFormat } from 'intl-messageformat';
import { expect, test } from 'vitest';
import { APP_CATALOGUES } from '../../lib/text/catalogues/app/index.ts';
import { CATALOGUES } from '../../lib/text/catalogues/index.ts';
import { wordsIn } from '../../lib/text/words.ts';

const ALL = [
  ...CATALOGUES.map(([tag, catalogue]) => [tag, catalogue, CATALOGUES[0][1]]),
  ...APP_CATALOGUES.map(([tag, catalogue]) => [`${tag} in the app`, catalogue, APP_CATALOGUES[0][1]]),
];

const astOf = (message) => new IntlMessageFormat(message, 'en', undefined, { ignoreTag: true }).getAst();

/** A message's elements, with those inside every branch of a plural or a select. */
const elementsOf = (ast) =>
  ast.flatMap((element) => [
    element,
    ...Object.values(element.options ?? {}).flatMap(({ value }) => elementsOf(value)),
  ]);

const LITERAL = 0;
const argumentsOf = (message) =>
  new Set(elementsOf(astOf(message)).flatMap(({ type, value }) => (type === LITERAL ? [] : (value ?? []))));

test.each(ALL)('%s has every message, with the same arguments', (_, catalogue, english) => {
  const shape = (messages) =>
    Object.fromEntries(Object.entries(messages).map(([key, text]) => [key, argumentsOf(text)]));
  expect(shape(catalogue)).toEqual(shape(english));
});

test.each(ALL.filter(([tag]) => tag.startsWith('zh')))('%s has no English', (_, catalogue) => {
  const literals = (message) =>
    elementsOf(astOf(message)).flatMap(({ type, value }) => (type === LITERAL ? value : []));
  // Names such as PDF are written in capitals in Chinese too, and these are not translated.
  const names = /Wakeful|Telegram|OpenClaw|Markdown|OAuth|iPhone|\.md\b/g;
  expect(
    Object.entries(catalogue).filter(([, message]) =>
      /[a-z]{2}/.test(literals(message).join(' ').replace(names, '')),
    ),
  ).toEqual([]);
});

test.each([
  [null, 'yes'],
  ['en-US', 'yes'],
  ['fr', 'yes'],
  ['zh', '是'],
  ['zh-CN', '是'],
])('the language %s is given the nearest catalogue', (language, yes) => {
  expect(wordsIn({ language, timezone: 'UTC' }).say('call.yes')).toBe(yes);
});

test.each(['zh-Hant', 'zh-TW', 'zh-HK', 'ZH-hant-cn'])(
  '%s is written in traditional characters',
  (language) => {
    expect(wordsIn({ language, timezone: 'UTC' }).say('call.nothing')).toBe('無');
  },
);

test("a user's text in a message stays text", () => {
  const tool = "<b>{name}</b> it's";
  expect(wordsIn({ language: 'en', timezone: 'UTC' }).say('call.use', { tool })).toBe(`Use “${tool}”`);
});
