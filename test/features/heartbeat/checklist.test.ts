import { expect, test } from 'vitest';
import { itemsOf } from '../../../lib/features/heartbeat/items.ts';
import { blocksOf, outlineOf } from '../../../lib/features/heartbeat/outline.ts';

const openItems = (text) => blocksOf(text).filter(({ box }) => box !== 'ticked');

test.each([
  [
    'only headings, comments and empty boxes',
    '---\ntitle: x\n---\n# Heartbeat\n<!-- a\n- b -->\n```markdown\n# Keep it empty\n```\n- [ ]\n-\n\n***\n',
    [],
  ],
  [
    'OpenClaw’s templates',
    '# HEARTBEAT.md\n\nKeep this file empty unless you want a tiny checklist. Keep it small.\n\n## Related\n\n- [Heartbeat config](/gateway/config-agents)\n',
    [],
  ],
  ['what is marked as off', 'Checks\n===\n- ✅ Sent\n- name: x\n  enabled: false', []],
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
    ['Run this\n# hi\n- x', 'Moved house'],
  ],
])('a checklist of %s', (_, text, items) => {
  expect(openItems(text).map((item) => item.text)).toEqual(items);
});

test.each([
  ['- Remind me of my pills at 22:00', '0 22 * * *'],
  ['## Evening\n1. **22:00** PR review\n   - and the dishes', '0 22 * * *'],
  ['- [ ] 8:05 吃药', '5 8 * * *'],
  ['- Report, cron: 0 9 * * 1', '0 9 * * 1'],
  ['- name: a\n  schedule: "0 9 * * 1"', '0 9 * * 1'],
  ['- name: a\n  interval: 1h30m', 90],
  ['- name: a\n  interval: 30s', 5],
  ['- name: a\n  cron: * * * * *', undefined],
  ['- Mail, every 2 hours', undefined],
  ['Pills at 22:00', undefined],
  ['**Recent work:**\n- Search shipped at 09:18', undefined],
  ['- Trip\n  - [ ] Train at 09:18', undefined],
  ['- Search shipped (09:18 UTC)', undefined],
  ['- Call at 09:00 (Europe/Berlin)', undefined],
  ['- Call at 10:00 EST', undefined],
  ['- Brief at 7:30 p.m.', undefined],
  ['- Only between 08:00 and 22:00', undefined],
  ['- Built 2026-03-01T09:18:30, on 10.0.0.1:22', undefined],
  ['- Ratio 25:61', undefined],
])('code alone reads %j as %s', (text, expected) => {
  const [timing] = openItems(text).at(-1).written?.meaning.timings ?? [];

  expect(timing && (timing.expr ?? timing.everyMs / 60_000)).toBe(expected);
});

const cron = (expr, more) => ({ kind: 'routine', timings: [{ kind: 'cron', expr }], ...more });
const once = (at) => ({ kind: 'once', timings: [{ kind: 'at', at }] });

test.each([
  ['- Every Monday at 09:00, the bins', cron('0 9 * * 1'), true],
  ['- Kids, weekdays at 15:00', cron('0 15 * * 1-5'), true],
  ['## Mon–Fri\n- 08:30 Is my train late?', cron('30 8 * * 1-5'), true],
  ['- 每周一 09:00 开会', cron('0 9 * * 1'), true],
  ['- Montags 09:00 Müll', cron('0 9 * * 1'), true],
  ['- Rent on the 1st at 09:00', cron('0 9 1 * *'), true],
  ['- Dentist on April 10 at 15:00', once('2026-04-10T15:00'), true],
  ['- Every night at 9:30', cron('30 21 * * *'), true],
  ['- Lights off 11:00 at night', cron('0 23 * * *'), true],
  ['- 晚上10:00提醒我吃药', cron('0 22 * * *'), true],
  ['- 每月15号 10:00 还信用卡', cron('0 10 15 * *'), true],
  ['- 早上10:00提醒我吃药', cron('0 22 * * *'), false],
  ['- Call at 09:00 Berlin time', cron('0 9 * * *', { zone: 'Europe/Berlin' }), true],
  ['- Monday and Friday at 09:00', cron('0 9 * * 1'), false],
  ['- Every Monday at 09:00', cron('0 10 * * 1'), false],
  ['- Every Monday at 09:00', cron('0 9 * 2 1'), false],
  ['- Dentist on April 10 at 15:00', once('2026-04-01T15:00'), false],
  ['- Pills at 22:00, in the sun', cron('0 22 * * 0'), false],
  ['- Pills at 22:00', cron('0 22 22 * *'), false],
  ['- Pills at 22:00', cron('0 22 * * *', { zone: 'Asia/Tokyo' }), false],
  ['- Pills at 22:00', cron('0 22 * * *', { kind: 'once' }), false],
])('a reading of %j as %j is borne out by its words: %s', (text, meaning, isTaken) => {
  const outline = outlineOf(text, []);
  const entry = { zone: null, hours: [], ...meaning, keys: outline.lines.map(({ key }) => key) };

  const [item] = itemsOf(outline, [entry], [], { timezone: 'UTC', language: null });

  expect(isTaken ? item : item.proposal).toMatchObject(meaning);
  expect(item.readBy).toBe(isTaken ? 'model' : 'code');
});
