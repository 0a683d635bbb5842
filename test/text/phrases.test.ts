import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Scrubber } from '../../lib/core/lifecycle/forget/scrub.ts';
import { holds } from '../support/fuzz.ts';

const without = (phrase, text, format = 'prose') =>
  new Scrubber({ place: 'a', phrase, near: false }).removed(text, format);

test.each([
  ['vitamin A', 'Never mix vitamin K with warfarin.'],
  ['vitamin A', 'Take your vitamin D'],
  ['vitamin A', 'Take a vitamin\nA dog barked.'],
  ['Ana', 'Anaïs is my daughter'],
  ['Ana', 'Buy a banana.'],
  ['Ana', 'Ask \x1b[31mRomana.'],
  ['Jose', 'José called.'],
  ['Jose', 'José called.'.normalize('NFD')],
  ['Don', "Don't mix those."],
  ['Иван', 'Иванов звонил.'],
  ['राम', 'रामू आया।'],
  ['4471', 'Order 44712 came.'],
  ['我的密码', '密码学课程周三上课。'],
  ['かき', 'かぎを失くした。'],
  ['하나', '하난 없다.'],
  ['a.c', 'Say abc.'],
])('forgetting %j leaves %j', (phrase, text) => expect(without(phrase, text)).toBe(text));

test.each([
  ['vitamin A', 'Buy milk. Take VITAMIN  a daily. Call Bo.', 'Buy milk. Call Bo.'],
  ['Ana', "- [ ] Find Ana's keys. Buy milk.", '- [ ] Buy milk.'],
  ['Ana', '> “Ask _Ana_!” Then go.', '> Then go.'],
  ['Ana', 'Hi. \x1b[1;31mAna\x1b[0m called. Bye.', 'Hi. Bye.'],
  ['Ana', '我叫Ana。你好。', '你好。'],
  ['Ana', '## Ana\n\nLikes tea.', '\nLikes tea.'],
  ['José', `${'JOSÉ called. Fine.'.normalize('NFD')}`, 'Fine.'],
  ['Ａｃｍｅ', 'Acme™ pays. Fine.', 'Fine.'],
  ['Hauptstraße', 'HAUPTSTRASSE 4. Fine.', 'Fine.'],
  ['ΟΔΟΣ', 'Η οδος. Fine.', 'Fine.'],
  ['我的密码', '“我的密码是1234。”密码学课程周三上课。', '密码学课程周三上课。'],
  ['민수', '민수는 왔다. 좋다.', '좋다.'],
  ['Dr. Lee', 'Hi. See Dr. Lee today. Bye.', 'Hi. Bye.'],
  ['locker code', 'The **locker** code is 9. Fine.', 'Fine.'],
  ['locker', '- Fact (locker): It is 4471. (session main)\n- Other', '- Other'],
  ['Ana', '- Fact (x): Knows Ana. Has a cat. (session main)', '- Fact (x): Has a cat. (session main)'],
  ['locker code', '| locker code. See | 4471 |\n| door | 1 |', '| door | 1 |'],
  [
    'Will Smith',
    'We talked for a long time. Then came Will\nSmith, late. Bye.',
    'We talked for a long time.\nBye.',
  ],
  ['one two\nthree', 'Say one two\nthree. Bye.', 'Bye.'],
])('forgetting %j turns %j into %j', (phrase, text, left) => expect(without(phrase, text)).toBe(left));

test.each([
  ['table', 'item,value\nlocker code,4471\ndoor,1\n', 'item,value\ndoor,1\n'],
  ['table', 'a;"the ""big""\nlocker code";4471\n5" nail;1\n', '5" nail;1\n'],
  ['table', '5" nail\t1\nlocker code\t4471\n6" nail\t2', '5" nail\t1\n6" nail\t2'],
  ['lines', '{"k":"x\\nlocker code","v":4471}\n{"k":"door"}\n', '{"k":"door"}\n'],
  ['data', '{"a":"ﬁ é LOCKER code!","b":"locker codes"}', '{"a":"ﬁ é !","b":"locker codes"}'],
  ['data', '{"a":"\\u006cocker code"}', '{"a":""}'],
])('in the format %s, %j becomes %j', (format, text, left) =>
  expect(without('locker code', text, format)).toBe(left),
);

const PHRASES = ['vitamin A', 'Ana', '我的密码', 'Éric', 'Иван'];
const OTHERS = [
  'vitamin K',
  'a vitamin',
  'Anaïs',
  'banana',
  '密码学',
  '我的猫',
  'Eric',
  'Érica',
  'Иванов',
  'tea',
  '😀',
];

test('a forget takes exactly the sentences that have the phrase, and lists exactly those', () => {
  const form = fc.constantFrom(
    (text) => text,
    (text) => text.toUpperCase(),
    (text) => text.normalize('NFD'),
  );
  const sentence = fc.tuple(
    fc.array(fc.constantFrom(...PHRASES, ...OTHERS, ...OTHERS), { minLength: 1, maxLength: 4 }),
    form,
    fc.constantFrom('.', '!', '?'),
  );
  const line = fc.tuple(
    fc.constantFrom('', '- ', '  * [x] ', '## ', '1. '),
    fc.array(sentence, { minLength: 1, maxLength: 4 }),
  );
  holds([fc.constantFrom(...PHRASES), fc.array(line, { maxLength: 8 })], (phrase, lines) => {
    const written = ([words, spell, end]) => spell(words.join(', ')) + end;
    const has = ([words]) => words.includes(phrase);
    const textOf = (keep) =>
      lines
        .filter(([, sentences]) => sentences.some(keep))
        .map(([start, sentences]) => start + sentences.filter(keep).map(written).join(' '))
        .join('\n');
    const scrubber = new Scrubber({ place: 'a', phrase, near: true });

    expect(scrubber.removed(textOf(() => true))).toBe(textOf((one) => !has(one)));
    expect(new Set([...scrubber.found.values()].filter(({ goes }) => goes).map(({ text }) => text))).toEqual(
      new Set(lines.flatMap(([, sentences]) => sentences.filter(has).map(written))),
    );
  });
});
