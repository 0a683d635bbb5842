import { isDeepStrictEqual } from 'node:util';
import type { Heartbeat } from '../../lib/client/index.ts';
import { localTime } from '../../lib/core/accounts/local-time.ts';
import { isWithin } from '../../lib/core/gate/ruling-times.ts';
import { nextOccurrence, readTiming } from '../../lib/features/schedules/timing.ts';
import { DAY, MINUTE } from '../../lib/platform/clock.ts';
import { HEARTBEAT_FILES } from '../heartbeat-files.ts';
import { must, type Scenario, START, ZONE } from '../scenario.ts';

type Item = Heartbeat['items'][number];

/** The owner lives elsewhere than the zone that one file names, so that a reading which drops the zone shows. */
const OWN_ZONE = 'Europe/Berlin';
const FROM = Date.parse(START);

/** Five days take in a Saturday, and end before the clocks change. */
const DAYS = 5;

function mustBe(what: string, got: unknown, wanted: unknown): void {
  must(
    isDeepStrictEqual(got, wanted),
    `${what}: wanted ${JSON.stringify(wanted)}; got ${JSON.stringify(got)}.`,
  );
}

/** Every item runs at just these times of each day, however its timings are written. */
function mustRunAt(items: Item[], zone: string, times: string[]): void {
  for (const { timings, zone: own, line } of items) {
    const instants = timings.flatMap((given) => {
      const timing = readTiming(given, FROM, own ?? OWN_ZONE);
      const next = (after: number) =>
        nextOccurrence(timing, after, own ?? OWN_ZONE) ?? Number.POSITIVE_INFINITY;
      const found: number[] = [];
      for (let at = next(FROM); at <= FROM + DAYS * DAY; at = next(at)) found.push(at);
      return found;
    });
    mustBe(
      `The times of line ${line}`,
      [...new Set(instants.map((at) => localTime(at, zone).time))].sort(),
      times,
    );
    mustBe(`The runs of line ${line} in ${DAYS} days`, instants.length, times.length * DAYS);
  }
}

/** A standing item has no timing, and there is no other. */
function mustStandAlone(items: Item[]): void {
  mustBe(
    'What is acted on',
    items.map(({ kind, lines }) => [kind, lines]),
    [['standing', [1]]],
  );
}

function mustCover(items: Item[], lines: number[]): void {
  mustBe(
    'The lines that are left out',
    lines.filter((line) => !items.some((item) => item.lines.includes(line))),
    [],
  );
}

const CHECKS: Record<keyof typeof HEARTBEAT_FILES, (items: Item[]) => void> = {
  log: mustStandAlone,
  minor: mustStandAlone,

  brief(items) {
    mustBe('The number of routines', items.length, 1);
    mustCover(items, [2, 3, 4]);
    mustRunAt(items, OWN_ZONE, ['07:30']);
  },

  zone(items) {
    mustCover(items, [2, 3]);
    mustRunAt(items, ZONE, ['10:00', '14:00', '18:00', '22:00']);
  },

  hours(items) {
    mustStandAlone(items);
    const halfHours = Array.from({ length: 7 * 48 }, (_, index) => FROM + index * 30 * MINUTE);
    const wrong = halfHours.filter((at) => {
      const { time } = localTime(at, OWN_ZONE);
      const isActive = items.some(({ hours, zone }) => isWithin(hours, localTime(at, zone ?? OWN_ZONE)));
      return isActive !== (time >= '08:00' && time < '22:00');
    });
    must(wrong.length === 0, `The active hours are wrong for ${wrong.length} half hours of the week.`);
  },
};

const FILES = new Map(Object.entries(HEARTBEAT_FILES));

export const heartbeats: Scenario[] = Object.entries(CHECKS).map(([name, check]) => ({
  name: `heartbeat-${name}`,
  async play(owner) {
    await owner.moveTo(OWN_ZONE);
    await owner.write('HEARTBEAT.md', FILES.get(name)?.text ?? '');
    const { reading, items } = await owner.heartbeat();
    must(reading.status === 'read', `The model gave no usable reading of lines ${reading.unreadLines}.`);
    check(items);
  },
}));
