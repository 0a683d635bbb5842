import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readSkillFile } from '../../../lib/core/workspace/skill-file.ts';
import { SAVED_FORMS } from '../../support/saved-forms.ts';

const read = (text) => readSkillFile(Buffer.from(text), 'folder');
const fenced = (front) => `---\n${front}\n---\n# Trips\n\nBook early.\n`;
const WHEN = 'Plans trips. Use when: travelling';

test.each([
  ['quoted', fenced(`name: trips\ndescription: "${WHEN}"`), 'trips', WHEN, 0],
  ['an unquoted colon', fenced(`name: trips\ndescription: ${WHEN}`), 'trips', WHEN, 1],
  [
    'a folded block',
    fenced('name: trips\ndescription: >-\n  Plans trips.\n  Use when: travelling'),
    'trips',
    WHEN,
    0,
  ],
  [
    'a literal block with a rule',
    fenced('name: trips\ndescription: |\n  One\n  ---\n  Two'),
    'trips',
    'One --- Two',
    0,
  ],
  [
    'on the next lines',
    fenced('name: trips\ndescription:\n  Plans trips.\n  Use when: travelling'),
    'trips',
    WHEN,
    1,
  ],
  [
    'a line that is a map',
    fenced('name: trips\ndescription:\n  Use when: travelling'),
    'trips',
    'Use when: travelling',
    0,
  ],
  ['a hash', fenced('name: trips\ndescription: Posts to #travel'), 'trips', 'Posts to #travel', 1],
  ['a comment', fenced('# note\nname: trips # ours\ndescription: Plans'), 'trips', 'Plans', 0],
  ['quotes inside quotes', fenced('name: trips\ndescription: "Say "go" now"'), 'trips', 'Say "go" now', 1],
  ['an opening quote', fenced('name: trips\ndescription: "Go" starts it'), 'trips', '"Go" starts it', 1],
  ['a bracket', fenced('name: trips\ndescription: [Beta] Plans'), 'trips', '[Beta] Plans', 1],
  ['a star', fenced('name: trips\ndescription: *Fast* plans'), 'trips', '*Fast* plans', 1],
  ['a number for a name', fenced('name: 1.10\ndescription: true'), '1.10', 'true', 0],
  ['capital keys', fenced('Name: trips\nDESCRIPTION: 规划旅行：机票'), 'trips', '规划旅行：机票', 0],
  ['blank lines first', `\n\n${fenced('name: trips\ndescription: Plans')}`, 'trips', 'Plans', 0],
  ['no opening fence', 'name: trips\ndescription: Plans\n---\nBook early.', 'trips', 'Plans', 1],
  ['no closing fence', '---\nname: trips\ndescription: Plans\n\nBook early.', 'trips', 'Plans', 1],
  ['no name', fenced('description: Plans'), 'folder', 'Plans', 1],
  ['no description', fenced('name: trips'), 'trips', 'Book early.', 1],
  ['no front matter', '# Trips\n\nBook early.\n', 'folder', 'Book early.', 1],
])('a skill with %s is read rightly', (_, text, name, description, flaws) => {
  const skill = read(text);
  expect(skill).toMatchObject({
    name,
    description,
    broken: undefined,
    body: expect.stringMatching(/Book early\.$/),
  });
  expect(skill.flaws).toHaveLength(flaws);
});

test.each(Object.entries(SAVED_FORMS))('a skill saved with %s reads like a clean one', (_, save) => {
  const text = fenced('name: trips\ndescription: |\n  规划\n  trips');
  expect(readSkillFile(save(text), 'folder')).toEqual(read(text));
});

test.each([
  'metadata: {"clawdbot":{"requires":{"bins":["gh"]}}}',
  'metadata:\n  {\n    "openclaw": { "requires": { "bins": ["gh",], }, },\n  }',
  'metadata: {\n"openclaw": {"requires": {"bins": ["gh"]}}\n}',
  'metadata: \'{"openclaw":{"requires":{"bins":["gh"]}}}\'',
  'metadata:\n  openclaw:\n    requires:\n      bins:\n      - gh',
])('what a skill requires is found in %j', (metadata) => {
  expect(read(fenced(`name: a\n${metadata}\ndescription: B`))).toMatchObject({
    description: 'B',
    requires: { bins: ['gh'] },
  });
});

test('no text makes the reader throw', () => {
  const piece = fc.constantFrom(
    '---\n',
    'name:',
    'description: ',
    'metadata:',
    '\n',
    '  ',
    '{',
    '"',
    '[',
    '&a ',
    '*a',
    '|',
    '- ',
    'x',
    '#',
    '!!',
    '<<: ',
  );
  fc.assert(
    fc.property(
      fc.array(piece, { maxLength: 30 }),
      (pieces) => typeof read(pieces.join('')).description === 'string',
    ),
    { seed: 1, numRuns: 1000 },
  );
});

test.each([
  ['a long list', `[${'a,'.repeat(10_000)}]`],
  ['stray brackets', ']'.repeat(30_000)],
])('a value of %s is not read as YAML, and the keys after it still are', (_, value) => {
  expect(read(fenced(`name: trips\ntags: ${value}\ndescription: "Plans\\ttrips"`))).toMatchObject({
    description: 'Plans trips',
    flaws: [expect.stringMatching(/over 3000 YAML tokens, so its tags was read as plain text/)],
  });
});

test('the limit on YAML is for all the keys together', () => {
  const { flaws } = read(fenced(`name: trips\ndescription: Plans\n${'tags: [a, b]\n'.repeat(2000)}`));
  expect(flaws).toEqual([expect.stringContaining('over 3000 YAML tokens')]);
});

test('long prose and long JSON are read in spite of the limit on YAML', () => {
  const metadata = JSON.stringify({ more: Array(3000).fill(0), openclaw: { requires: { bins: ['gh'] } } });
  const notes = '  One, two: [three]\n'.repeat(1000);
  expect(read(fenced(`name: a\ndescription: B\nnotes: |\n${notes}metadata: ${metadata}`))).toMatchObject({
    requires: { bins: ['gh'] },
    flaws: [],
  });
});

test('front matter that is cut short says so', () => {
  const { flaws } = read(fenced(`name: a\ndescription: B\nnotes: ${'x'.repeat(32_000)}`));
  expect(flaws).toEqual(['Only the first 32000 characters of its front matter are read.']);
});
