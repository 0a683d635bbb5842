import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readChecklist } from '../../lib/core/workspace/checklist.ts';
import { readSkillFile } from '../../lib/core/workspace/skill-file.ts';
import { FactKind, formatLine, parseLine, withNewLines } from '../../lib/text/note-lines.ts';
import { keyTermsOf, sentencesOf, termsOf } from '../../lib/text/terms.ts';
import { holds, soupOf, word } from '../support/fuzz.ts';

test("a checklist's items come in order, each from the line that it names", () => {
  const pieces =
    '\n§\n§\n- §- [ ] §- [x] §1. §  §# §> §```§---§|§| - | - |§<!--§-->§tasks:§a: b§call§mum§:'.split('§');
  holds([soupOf(pieces, 30)], (text) => {
    const items = readChecklist(text);
    const lines = items.map(({ line }) => line);
    expect(lines).toEqual([...new Set(lines)].sort((a, b) => a - b));
    for (const { line } of items) expect(text.split('\n')[line]).toMatch(/\S/);
  });
});

test('every box in a list is found, with its state, whatever stands between them', () => {
  const box = fc.record({
    marker: fc.constantFrom('- ', '* ', '+ ', '1. ', '12) ', '  - ', '> - '),
    ticked: fc.boolean(),
    text: word,
    after: fc.constantFrom('\n', '\n\n', '\n## Work\n', '\n<!-- - [ ] no -->\n', '\n\n---\n'),
  });
  holds([fc.array(box)], (boxes) => {
    const file = boxes.map(
      ({ marker, ticked, text, after }) => `${marker}[${ticked ? 'x' : ' '}] ${text}${after}`,
    );
    expect(readChecklist(file.join(''))).toMatchObject(
      boxes.map(({ text, ticked }) => ({ text, box: ticked ? 'ticked' : 'open' })),
    );
  });
});

test('any SKILL.md is usable, with a name and a description, or says why it is not', () => {
  const pieces =
    `---\n§\n§\n  §\nname: §\ndescription: §\nmetadata: §\nuser-invocable: §{openclaw: {requires: {bins: §}}}§\
[§]§{§}§&a §*a§&a [*a]§!!binary §!!set §? §: §- §|§>§"§'§# §x§null§{toString: 1}§__proto__`.split('§');
  holds(
    [soupOf(pieces, 10)],
    (front) => {
      const skill = readSkillFile(Buffer.from(`---\ndescription: ${front}\n---\n`), 'folder');
      expect(skill.name).toMatch(/^[^\n]{1,64}$/u);
      expect(skill.broken ?? skill.description).toMatch(/^[^\n]+$/);
      for (const names of Object.values(skill.requires))
        for (const name of names) expect(name).toBeTypeOf('string');
    },
    0.5,
  );
});

test('a quoted description and the body of a skill are read back', () => {
  const text = soupOf([': ', '#', '"', "'", '---', '\\', '[', 'use']).map((one) => `a${one.toWellFormed()}`);
  holds([word, text, word], (name, description, body) => {
    const file = `---\nname: ${name}\ndescription: ${JSON.stringify(description)}\n---\n${body}\n---\n`;
    expect(readSkillFile(Buffer.from(file), 'folder')).toMatchObject({
      name,
      description: description.replace(/\s+/g, ' ').trim(),
      body: `${body}\n---`,
      flaws: [],
    });
  });
});

const noteLine = fc.record({
  kind: fc.constantFrom(...FactKind.options),
  subject: soupOf(['home', '(', ')', ': ', 'Ann'], 3),
  text: soupOf(['Lives', ' in ', 'Fact: ', ' (', ')', ' (a.md)', ' (session x)', ', ', '- ', '. ']),
  sources: fc.array(fc.constantFrom('session main', 'session a.b:c', 'memory/2026-03-02.md'), {
    minLength: 1,
    maxLength: 3,
  }),
});

test('a note line is one line, which keeps its kind, words and sources', () => {
  holds([noteLine], (given) => {
    const text = given.text
      .replace(/[\s\0]+/g, ' ')
      .trim()
      .toWellFormed();
    fc.pre(text !== '');
    expect(formatLine(given)).not.toContain('\n');
    expect(parseLine(formatLine(given))).toMatchObject({ kind: given.kind, text, sources: given.sources });
  });
});

test('filing the same lines again adds nothing, and filing keeps what was there', () => {
  holds([word, fc.array(noteLine, { maxLength: 4 })], (before, lines) => {
    const once = withNewLines(before, 'Title', lines);
    expect(once.startsWith(before)).toBe(true);
    expect(withNewLines(once, 'Title', lines)).toBe(once);
  });
});

test('a text is found by its own key terms in either normal form, and its sentences join up to it', () => {
  const text = soupOf([
    'Running',
    'café',
    'İ',
    'ß',
    'ﬁ',
    'Ａ',
    '東京',
    'ガ',
    '한국',
    'ไทย',
    '. ',
    '。',
    '42',
    '\u0301',
  ]);
  holds([text], (given) => {
    expect(termsOf(given.normalize('NFD'))).toEqual(expect.arrayContaining([...keyTermsOf(given)]));
    expect(termsOf(given).filter((term) => !/^\S+$/.test(term))).toEqual([]);
    expect(sentencesOf(given).join('')).toBe(given);
  });
});
