import { expect, test } from 'vitest';
import { parseLine, withNewLines } from '../../lib/text/note-lines.ts';

const adds = (known, line) => withNewLines(known, '', [parseLine(line)]) !== known;

test.each([
  ['Turn the heating on at night.', 'Turn the heating off at night.'],
  ['Take the pill before dinner.', 'Take the pill after dinner.'],
  ['- Fact (Mia): Allergic to peanuts.', '- Fact (Leo): Allergic to peanuts.'],
  ['Sister lives in Osaka.', 'Lives in Osaka.'],
  ['Mia owes Leo money.', 'Leo owes Mia money.'],
  ['喜欢喝茶', '不喜欢喝茶'],
])('%j is not repeated by %j', (known, line) => {
  expect(adds(known, line)).toBe(true);
});

test.each([
  ['* lives in OSAKA', '- Fact (home): The user lives in Osaka. (session main)'],
  ['I am vegan. Has a cat.', 'Has a cat'],
  ['- Preference (tea): Likes tea.', '- Preference (drinks): Likes tea.'],
])('%j is repeated by %j', (known, line) => {
  expect(adds(known, line)).toBe(false);
});

test('only notes and sessions in closing brackets are sources', () => {
  expect(parseLine('- Tea (green, or black)')).toMatchObject({ text: 'Tea (green, or black)', sources: [] });
  expect(parseLine('- Tea (a.md, session s1, b.md)')).toMatchObject({
    text: 'Tea',
    sources: ['a.md', 'session s1', 'b.md'],
  });
});
