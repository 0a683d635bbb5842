import { DAY, HOUR, MINUTE } from '../../platform/clock.ts';
import type { Item } from './items.ts';
import type { Facts } from './plan.ts';
import { stateOf } from './state.ts';
import { nextActive, nextClockTime, scheduled } from './timing.ts';

const DORMANT_MS = 7 * DAY;
export const MAX_BACK_OFF_MS = DAY;

/** A recurring clock time that was missed by more than this waits for its next turn. */
const LATE_MS = 2 * HOUR;

/** When an item is next due by its own timing, whatever the daily limit says. */
export function itemDueAt(
  item: Item,
  facts: Facts,
  afterQuietHours: (at: number) => number,
): number | undefined {
  const { now, state, profile, rate } = facts;
  const { since, lastAt, done, changedAt = 0 } = stateOf(item, state, now);
  if (done && item.kind === 'once') return undefined;
  if (item.timings.length === 0) return standingDueAt(item, facts, afterQuietHours);

  const every = state.everyMinutes * MINUTE;
  // What the limit has held back is still to be done, however late.
  const lateMs = rate.tiers.get(item.id) === 'paced' ? DAY : LATE_MS;
  const times = item.timings.flatMap((timing) => {
    if (timing.kind === 'every') {
      const at = lastAt === null ? since + Math.min(every, timing.everyMs) : lastAt + timing.everyMs;
      return nextActive(Math.max(at, now), item.active);
    }
    const clock = scheduled(timing, item.zone ?? profile.timezone);
    const after = Math.max(
      lastAt ?? since,
      Math.min(changedAt, now),
      item.kind === 'once' ? 0 : now - lateMs,
    );
    const at = nextClockTime(clock, after, item.active);
    if (at === undefined || at > now - LATE_MS) return at ?? [];
    return nextActive(now, item.active);
  });
  if (times.length > 0) return Math.min(...times);
  // A box whose time has passed is checked until it is ticked.
  return item.block.box === 'open' ? standingDueAt(item, facts, afterQuietHours) : undefined;
}

function standingDueAt(item: Item, { now, state }: Facts, afterQuietHours: (at: number) => number) {
  const { since, lastAt, silent } = stateOf(item, state, now);
  const every = state.everyMinutes * MINUTE;
  const wait = Math.min(every * 2 ** silent, Math.max(every, MAX_BACK_OFF_MS));
  // When the user has been back, the item waits for one interval, so that it does not break into the conversation.
  const earliest = Math.max(
    (lastAt ?? since) + wait,
    state.activeAt + (silent === 0 && lastAt !== null && state.activeAt - lastAt > every ? every : 0),
    now,
  );
  // Where quiet hours cover all of the active ones, the beat runs and its message is held.
  const at = nextActive(afterQuietHours(nextActive(earliest, item.active)), item.active);
  return at - Math.max(state.activeAt, since) > DORMANT_MS ? undefined : at;
}
