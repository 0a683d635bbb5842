import { expect, test } from 'vitest';
import { nextOccurrences, readTiming } from '../../../lib/features/schedules/timing.ts';
import { HOUR } from '../../../lib/platform/clock.ts';
import { ourTimes, watchedTimes } from '../../support/cron-oracle.ts';

const times = (expr, tz, from, count) =>
  nextOccurrences(
    readTiming({ kind: 'cron', expr, tz }, Date.parse(from), 'UTC'),
    Date.parse(from),
    'UTC',
    count,
  ).map((at) => new Date(at).toISOString().slice(0, 16));

test.each([
  ['0 9 13 * 5', 'Europe/Berlin'],
  ['0 21 * * 1-7', 'Asia/Kathmandu'],
  ['0 9 * * 7', 'America/New_York'],
  ['30 2 * * *', 'America/New_York'],
  ['15 1,2 * * *', 'Australia/Lord_Howe'],
  ['0 0 * * *', 'America/Santiago'],
  ['30 23 * * SAT', 'America/Santiago'],
  ['0 0 1 * *', 'America/Havana'],
  ['0 12 31 * *', 'Africa/Cairo'],
  ['0 8 L * *', 'Pacific/Chatham'],
  ['0 8 * * 2#3', 'Europe/London'],
  ['*/15 2 * 3,10 *', 'Europe/Madrid'],
])('%s in %s fires for a year when an independent implementation does', (expr, tz) => {
  const ours = ourTimes(expr, tz);

  expect(ours).toEqual(watchedTimes(expr, tz));
  expect(ours.length).toBeGreaterThan(5);
});

test.each([
  [
    'keeps its hour across a change',
    '0 9 * * 1-5',
    'Europe/Berlin',
    '2026-10-23T07:00Z',
    ['2026-10-26T08:00'],
  ],
  [
    'in a missing hour runs after the gap',
    '30 2 * * *',
    'America/New_York',
    '2026-03-08T00:00Z',
    ['2026-03-08T07:00', '2026-03-09T06:30'],
  ],
  [
    'several times in a gap runs once',
    '0,20,40 2,3 * * *',
    'Europe/Berlin',
    '2026-03-29T00:00Z',
    ['2026-03-29T01:00', '2026-03-29T01:20'],
  ],
  [
    'in a repeated hour runs once',
    '30 1 * * *',
    'America/New_York',
    '2026-11-01T00:00Z',
    ['2026-11-01T05:30', '2026-11-02T06:30'],
  ],
  [
    'made during the repeat waits',
    '45 1 * * *',
    'America/New_York',
    '2026-11-01T06:10Z',
    ['2026-11-02T06:45'],
  ],
  [
    'in a half-hour gap',
    '15 2 * * *',
    'Australia/Lord_Howe',
    '2026-10-03T12:00Z',
    ['2026-10-03T15:30', '2026-10-04T15:15'],
  ],
  [
    'at a midnight that is skipped',
    '0 0 * * *',
    'America/Santiago',
    '2026-09-05T12:00Z',
    ['2026-09-06T04:00', '2026-09-07T03:00'],
  ],
  ['on 29 February', '0 9 29 2 *', 'UTC', '2026-01-01T00:00Z', ['2028-02-29T09:00', '2032-02-29T09:00']],
  ['with a field for the second', '30 0 9 * * *', 'Asia/Tokyo', '2026-01-01T00:00:30Z', ['2026-01-02T00:00']],
])('a schedule %s', (_, expr, tz, from, expected) => {
  expect(times(expr, tz, from, expected.length)).toEqual(expected);
});

test('an interval keeps real time across a change', () => {
  const from = Date.parse('2026-03-29T00:00Z');

  expect(
    nextOccurrences(
      readTiming({ kind: 'every', everyMs: 2 * HOUR }, from, 'Europe/Berlin'),
      from,
      'Europe/Berlin',
      2,
    ),
  ).toEqual([from + 2 * HOUR, from + 4 * HOUR]);
});
