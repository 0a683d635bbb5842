import { expect, test } from 'vitest';
import { cadenceOf } from '../../lib/proactive/heartbeat/cadence.ts';
import { openItems } from '../../lib/workspace/checklist.ts';

test.each([
  [
    'only headings, comments and empty boxes',
    '---\ntitle: x\n---\n# Heartbeat\n<!-- a\n- b -->\n```markdown\n# Keep it empty\n```\n- [ ]\n-\n\n***\n',
    [],
  ],
  ['only what to reply', 'If nothing needs attention, reply HEARTBEAT_OK.\n', []],
  [
    'checkboxes',
    '- [ ] Ask Ada\n- [x] Old\n* [ ] [Docs](x)\n  more\n1. [X] Older\n- ~~Dropped~~',
    ['Ask Ada', '[Docs](x)\nmore'],
  ],
  [
    'a nested list',
    '- Mail\n  - work\n  - home\n- Trip:\n  - [ ] Visa\n  - [ ] Hotel',
    ['Mail\n- work\n- home', 'Visa', 'Hotel'],
  ],
  [
    'prose',
    'Look at the mail\nand the diary.\n\n> 看看天气。\n\nCheck these:\n- Tides',
    ['Look at the mail\nand the diary.', '看看天气。', 'Tides'],
  ],
  ['a table', '| What | When |\n|---|:-:|\n| Mail | 09:00 |\n| Old | ✅ |', ['What: Mail; When: 09:00']],
  [
    'a tasks block',
    'tasks:\n  - name: mail\n    interval: 2h\n    prompt: "Look: now"\n  - name: sun',
    ['name: mail\ninterval: 2h\nprompt: "Look: now"', 'name: sun'],
  ],
  [
    'code under an item',
    '- Run this\n```sh\n# hi\n- x\n```\n## Done\n- Moved house',
    ['Run this\n# hi\n- x'],
  ],
])('a checklist of %s', (_, text, items) => {
  expect(openItems(text).map((item) => item.text)).toEqual(items);
});

test.each([
  ['- Check the mail', undefined],
  ['- [ ] Send the form by Friday', undefined],
  ['- Stay quiet 23:00-08:00, and after 9pm', undefined],
  ['- Prepare the 1:1 and check every message', undefined],
  ['- Mail, every 2 hours', 120],
  ['- name: mail\n  interval: 45m', 45],
  ['- Weather, 2-4 times per day', 720],
  ['- Backups weekly', 10_080],
  ['- 每隔两小时看邮件', 120],
  ['- Alle 3 Stunden Post', 180],
  ['- Ping every 1 min', 5],
  ['- Daily at 7:30 and 6pm: news', '30 7 * * *|0 18 * * *'],
  ['## Weekdays\n- 09:15 stand-up', '15 9 * * 1-5'],
  ['## Every morning\n- Weather', '0 8 * * *'],
  ['- Every Friday, the report', '0 9 * * 5'],
  ['- 每周一下午3点半开会', '30 15 * * 1'],
])('%j is due %s', (text, expected) => {
  const cadence = cadenceOf(openItems(text)[0]);

  expect(cadence && (cadence.exprs?.join('|') ?? cadence.ms / 60_000)).toBe(expected);
});
