import { expect, test } from 'vitest';
import { openItems } from '../../../lib/core/workspace/checklist.ts';
import { cadenceOf } from '../../../lib/features/heartbeat/cadence.ts';

test.each([
  [
    'only headings, comments and empty boxes',
    '---\ntitle: x\n---\n# Heartbeat\n<!-- a\n- b -->\n```markdown\n# Keep it empty\n```\n- [ ]\n-\n\n***\n',
    [],
  ],
  [
    'a request that says what to reply',
    '- If there is urgent mail tell me, otherwise reply HEARTBEAT_OK',
    ['If there is urgent mail tell me, otherwise reply HEARTBEAT_OK'],
  ],
  [
    'talk of itself',
    'Checks\n===\nThis file is read every 30 minutes.\n\n(none yet)\n\n_Last updated: May_\n- ✅ Sent\n- name: x\n  enabled: false',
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
  ['- [ ] Finish the weekly report', undefined],
  ['- [ ] Book for the holidays by Friday', undefined],
  ['# Heartbeat (runs every 30 min)\n- Mail', undefined],
  ['- No messages between 23:00 and 08:00', undefined],
  ['| What | Last run |\n|-|-|\n| Mail | 09:15 |', undefined],
  ['- name: a\n  interval: 1h30m', 90],
  ['- name: a\n  schedule: "0 9 * * 1"', '0 9 * * 1'],
  ['- Every day except Sunday at 08:00', '0 8 * * 1,2,3,4,5,6'],
  ['- Every Mon, Wed, Fri at 7am', '0 7 * * 1,3,5'],
  ['- Every night at 11:30', '30 23 * * *'],
  ['- Rent, 1st of every month at 09:00', '0 9 1 * *'],
  ['- First Monday of every month', '0 9 * * 1#1'],
  ['- Dentist on 2026-04-10 at 15:00', '0 15 10 4 *'],
  ['- March 20 at 3pm', '0 15 20 3 *'],
  ['- Mail every 30 minutes on weekdays between 9:00 and 17:00', '*/30 9-16 * * 1-5'],
  ['- News at 9 every day', '0 9 * * *'],
  ['- 18h30 chaque jour', '30 18 * * *'],
  ['- 每天晚上八点', '0 20 * * *'],
  ['- 毎週月曜 9:00', '0 9 * * 1'],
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
