import { LRUCache } from 'lru-cache';
import { wallTime } from '../../core/accounts/local-time.ts';
import { isWithin } from '../../core/gate/ruling-times.ts';
import { MINUTE } from '../../platform/clock.ts';
import type { Item } from './items.ts';
import type { ItemTiming } from './meaning.ts';
import { type ActiveHours, clockOf, DAY_MINUTES, patternOf, WEEKDAYS } from './timing.ts';

const WEEK_MINUTES = 7 * DAY_MINUTES;
const DAYS = [0, 1, 2, 3, 4, 5, 6];

const cache = new LRUCache<string, number[]>({
  maxSize: 500_000,
  sizeCalculation: ({ length }) => length + 50,
});

const inWeek = (minute: number) => ((minute % WEEK_MINUTES) + WEEK_MINUTES) % WEEK_MINUTES;

/**
 * The minutes of a week, from Sunday in the user's zone, at which an item is due. It is for counting beats, and not
 * for running them: a date counts as every day, and a standing item as one that has no news.
 */
export function slotsOf(item: Item, everyMinutes: number, now: number, userZone: string): number[] {
  const ahead = (zone: string) => (wallTime(now, zone) - wallTime(now, userZone)) / MINUTE;
  const { timings, active } = item;
  const [shift, hoursShift] = [ahead(item.zone ?? userZone), ahead(active.zone)];
  const key = JSON.stringify([timings, active.spans, shift, hoursShift, everyMinutes]);
  const slots = cache.get(key) ?? [
    ...new Set(
      timings.length === 0
        ? standingSlots(everyMinutes)
        : timings.flatMap((timing) => within(timedSlots(timing, shift), active, hoursShift)),
    ),
  ];
  cache.set(key, slots);
  return slots;
}

function standingSlots(everyMinutes: number): number[] {
  const minutes = [];
  for (let at = everyMinutes; at <= DAY_MINUTES; at = 2 * at + everyMinutes) minutes.push(at % DAY_MINUTES);
  return onDays(DAYS, minutes);
}

const onDays = (days: number[], minutes: number[]) =>
  days.flatMap((day) => minutes.map((minute) => day * DAY_MINUTES + minute));

function timedSlots(timing: ItemTiming, shift: number): number[] {
  if (timing.kind === 'at') return [];
  if (timing.kind === 'every') {
    const step = timing.everyMs / MINUTE;
    return Array.from({ length: Math.ceil(WEEK_MINUTES / step) }, (_, index) => Math.floor(index * step));
  }
  const { minutes, weekdays, dates } = patternOf(timing.expr);
  return onDays(dates ? DAYS : weekdays, minutes).map((slot) => inWeek(slot - shift));
}

function within(slots: number[], { spans }: ActiveHours, shift: number): number[] {
  if (spans.length === 0) return slots;
  const active = slots.filter((slot) => {
    const minute = inWeek(slot + shift);
    const weekday = WEEKDAYS[Math.floor(minute / DAY_MINUTES)] ?? 'Sunday';
    return isWithin(spans, { date: '', weekday, time: clockOf(minute) });
  });
  return active.length > 0 ? active : slots;
}

/** How many of these minutes of the week are on its busiest day. */
export function onBusiestDay(slots: Iterable<number>, beatsAt: (slot: number) => number = () => 1): number {
  const counts = DAYS.map(() => 0);
  for (const slot of slots) {
    const day = Math.floor(slot / DAY_MINUTES);
    counts[day] = (counts[day] ?? 0) + beatsAt(slot);
  }
  return Math.max(...counts);
}
