import { Marked } from 'marked';
import { expect, test } from 'vitest';
import { DIALECT } from '../../lib/text/markdown.ts';

const shown = (text) => new Marked(...DIALECT).parseInline(text);

test.each([
  '2*3*4',
  'a*b*c and 2*-3*4',
  '(1+2)*3*(4+5)',
  'x**2 + y**2',
  '5~10 or 20~30',
  '~5 to ~6',
  'src/*/a/**/*.ts',
  '__init__.py',
  '长2*3*4米',
])('%s is shown unchanged', (text) => expect(shown(text)).toBe(text));

test.each([
  ['**2*3*4** is *not* ~~25~~', '<strong>2*3*4</strong> is <em>not</em> <del>25</del>'],
  ['*so 2*3 is*', '<em>so 2*3 is</em>'],
  ['**yes**/**no**', '<strong>yes</strong>/<strong>no</strong>'],
  ['**注意：**明天', '<strong>注意：</strong>明天'],
])('%s keeps its styles', (text, html) => expect(shown(text)).toBe(html));
