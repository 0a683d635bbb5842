import fc from 'fast-check';
import { expect, test } from 'vitest';
import { instantOf, readTime, wallTime } from '../../lib/core/accounts/local-time.ts';
import { blocksOf } from '../../lib/features/heartbeat/outline.ts';
import { dateInPath } from '../../lib/features/memory/dates.ts';
import { nextOccurrences, readTiming } from '../../lib/features/schedules/timing.ts';
import { DAY, iso, MINUTE } from '../../lib/platform/clock.ts';
import { holds, soupOf, unlessRefused } from '../support/fuzz.ts';

const NOW = Date.parse('2026-03-02T09:00Z');
const zone = fc.constantFrom(
  'UTC',
  'Europe/Berlin',
  'America/Santiago',
  'Australia/Lord_Howe',
  'Asia/Kathmandu',
);
const minute = fc.nat(365 * 24 * 60).map((minutes) => NOW + minutes * MINUTE);
const timingIn = (text) => blocksOf(`- ${text}`)[0]?.written?.meaning.timings[0];

function expectSeries(timing, from, tz, leastGapMs) {
  const times = nextOccurrences(timing, from, tz, 3);
  expect(times[0]).toBeGreaterThan(from);
  for (const [index, time] of times.slice(1).entries())
    expect(time - times[index]).toBeGreaterThanOrEqual(leastGapMs);
}

test('a cron expression is refused, or gives a series that goes forward a minute or more at a time', () => {
  const odd = [
    '?',
    'L',
    '5L',
    '15W',
    'LW',
    '1#2',
    '1#6',
    '*/0',
    '*/61',
    '5-1',
    '31',
    '60',
    'MON',
    'feb',
    '-',
    ',',
    '/',
  ];
  const field = fc.oneof(
    { weight: 6, arbitrary: fc.constantFrom('*', '*', '1', '2', '*/5', '1-5', '2,4', '2/3') },
    fc.constantFrom(...odd),
    fc.array(fc.constantFrom('1', '*', ...odd), { maxLength: 3 }).map((parts) => parts.join('')),
  );
  const expression = fc.oneof(
    { weight: 9, arbitrary: fc.array(field, { minLength: 5, maxLength: 6 }).map((parts) => parts.join(' ')) },
    fc.constantFrom('@daily', '@reboot', '@never', ''),
  );
  holds([expression, minute, zone], (expr, now, tz) => {
    const timing = unlessRefused('invalid_request', () => readTiming({ kind: 'cron', expr }, now, tz));
    if (timing) expectSeries(timing, now, tz, MINUTE);
  });
});

test('a time is refused, or is a real instant', () => {
  const date = fc.constantFrom(
    '2026-03-29',
    '2026-02-30',
    '0000-01-01',
    '1970-01-01',
    '9998-12-31',
    '9999-12-31',
  );
  const rest = soupOf(
    ['T02:30', 'T24:00', ' 23:59', 'T25:61', ':59', ':60', '.5', 'Z', '+14:00', '-0330', '+99:99'],
    3,
  );
  holds([date, rest, zone], (day, time, tz) => {
    const instant = unlessRefused('invalid_request', () => readTime('at', day + time, tz, '09:00'));
    if (instant !== undefined) expect(Math.abs(instant - Date.parse(day))).toBeLessThan(2 * DAY);
  });
});

test('an instant survives being written as a time, a wall time or a path', () => {
  holds([minute, zone, fc.constantFrom('-', '', '/', '_')], (instant, tz, separator) => {
    expect(readTime('at', iso(instant), tz, '09:00')).toBe(instant);
    const first = instantOf(wallTime(instant, tz), tz);
    expect([wallTime(first, tz), first <= instant]).toEqual([wallTime(instant, tz), true]);
    const date = iso(instant).slice(0, 10);
    expect(dateInPath(`memory/${date.replaceAll('-', separator)}-trip.md`)).toBe(date);
  });
});

test('whatever timing code reads in a checklist item falls due again', () => {
  const pieces =
    '\n  interval: |\n  cron: |cron: |0 |1|90|0.1|m|h|at |9:30 |25:99 |pm |* |*/1 |0-59 |1,2 |* * * * |0 9 31 2 *'.split(
      '|',
    );
  holds([soupOf(pieces, 7)], (text) => {
    const timing = timingIn(text);
    if (timing?.kind === 'every') expect(timing.everyMs).toBeGreaterThanOrEqual(5 * MINUTE);
    if (timing?.kind === 'cron') expectSeries(readTiming(timing, NOW, 'UTC'), NOW, 'UTC', MINUTE);
  });
});

test('a plain time of day is read back, in any language', () => {
  const around = fc.constantFrom('Pills at %', '**%** Tabletten', '每天%吃药', 'À %, les pilules.');
  holds([fc.nat(23), fc.nat(59), around], (hour, minutes, text) => {
    const time = [hour, minutes].map((part) => String(part).padStart(2, '0')).join(':');
    expect(timingIn(text.replace('%', time))).toEqual({ kind: 'cron', expr: `${minutes} ${hour} * * *` });
  });
});
