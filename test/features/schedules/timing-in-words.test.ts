import { expect, test } from 'vitest';
import { timingInWords } from '../../../lib/features/schedules/timing-in-words.ts';
import { DAY, MINUTE } from '../../../lib/platform/clock.ts';
import { wordsIn } from '../../../lib/text/words.ts';

const now = Date.parse('2026-03-02T08:00Z');
const zone = 'Europe/Berlin';
const told = (timing, language) =>
  timingInWords(timing, { words: wordsIn({ language, timezone: zone }), zone, now });
const cron = (expr, tz?) => ({ kind: 'cron', expr, tz });

test.each([
  [cron('0 15 * * 1-5'), 'weekdays at 15:00', '每周一至周五 15:00'],
  [cron('@daily'), 'every day at 0:00', '每天 0:00'],
  [cron('30 9,18 * * SAT,SUN'), 'weekends at 9:30 and 18:30', '每周六和周日 9:30和18:30'],
  [cron('0 9 * * 7,3'), 'every Wednesday and Sunday at 9:00', '每星期三和星期日 9:00'],
  [cron('0 9 1,22 * *'), 'on the 1st and 22nd of each month at 9:00', '每月1日和22日 9:00'],
  [cron('0 9 L * *'), 'on the last day of each month at 9:00', '每月最后一天 9:00'],
  [cron('0 9 29 2 *'), 'every year on 29 February at 9:00', '每年2月29日 9:00'],
  [cron('*/15 * * * *'), 'every day, every 15 minutes', '每天，每 15 分钟一次'],
  [
    cron('0 9-17 * * 1-5'),
    'weekdays, every hour from 9:00 to 17:00',
    '每周一至周五 9:00 至 17:00，每小时一次',
  ],
  [cron('0 9 * * *', 'Asia/Tokyo'), 'every day at 9:00 (Japan Standard Time)', '每天 9:00（日本标准时间）'],
  [{ kind: 'at', at: now + DAY }, 'on Tue 3 Mar, 9:00', '3月3日周二 9:00'],
  [{ kind: 'at', at: now + 365 * DAY }, 'on Tue, 2 Mar 2027, 9:00', '2027年3月2日周二 9:00'],
  [
    { kind: 'every', everyMs: 90 * MINUTE, anchorMs: now },
    'every 90 minutes, next on Mon 2 Mar, 10:30',
    '每 90 分钟一次，下一次是 3月2日周一 10:30',
  ],
])('%j is told in words', (timing, english, chinese) => {
  expect([told(timing, 'en'), told(timing, 'zh')]).toEqual([english, chinese]);
});

test('Traditional Chinese has its own words and clock', () => {
  expect(told(cron('0 15 * * 1-5'), 'zh-TW')).toBe('每週一至週五 下午3:00');
});

test.each([
  ['0 9 * * 1#2', 'Mon 9 Mar, 9:00; Mon 13 Apr, 9:00; Mon 11 May, 9:00; Mon 8 Jun, 9:00'],
  ['0 9 4 * 5', 'Wed 4 Mar, 9:00; Fri 6 Mar, 9:00; Fri 13 Mar, 9:00; Fri 20 Mar, 9:00'],
  ['0 9 * 6 1', 'Mon 1 Jun, 9:00; Mon 8 Jun, 9:00; Mon 15 Jun, 9:00; Mon 22 Jun, 9:00'],
  ['*/25 * * * *', 'Mon 2 Mar, 9:25; Mon 2 Mar, 9:50; Mon 2 Mar, 10:00; Mon 2 Mar, 10:25'],
])('%s has no simple wording, and is told by its next times', (expr, times) => {
  expect(told(cron(expr), 'en')).toBe(`on ${times}; and so on`);
});
