import { marked } from 'marked';
import { expect, test } from 'vitest';
import { fromMarkdown } from '../../lib/channels/styled.ts';
import { readChecklist } from '../../lib/core/workspace/checklist.ts';
import { assertPath } from '../../lib/core/workspace/paths.ts';
import { readSkillFile } from '../../lib/core/workspace/skill-file.ts';
import { inert } from '../../lib/text/urls.ts';

const described = (text) => readSkillFile(Buffer.from(`---\nname: a\ndescription: ${text}\n---\n`), 'folder');

test('front matter that holds itself is read as plain text', () => {
  expect(described('&a [*a]')).toMatchObject({
    description: '&a [*a]',
    flaws: [expect.stringContaining('YAML')],
  });
});

test('a Unicode line separator cuts nothing short', () => {
  expect(described('one\u2028two')).toMatchObject({ name: 'a', description: 'one two' });
  expect(readChecklist('- one\u2028two')).toMatchObject([{ text: 'one\u2028two' }]);
});

test('a www address is made inert wherever in a word it starts', () => {
  expect(inert('_www.evil.example', new Set())).toBe('_www[.]evil[.]example');
});

test('a path is refused if the digits of its escapes are escaped too', () => {
  expect(() => assertPath('%%32%65./a')).toThrow('could leave the workspace');
});

test.each(['>', '- '])('a reply that nests "%s" without end is sent as it is', (mark) => {
  const text = `${mark.repeat(20_000)}a`;
  expect(fromMarkdown(text, marked.lexer).text === text).toBe(true);
});
