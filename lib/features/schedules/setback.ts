import { NEAR_ENOUGH_MS } from '../../core/runs/lapses.ts';
import type { Setback } from '../../platform/clock-watch.ts';
import type { Stored } from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { changeSchedule } from './edit.ts';
import { type Schedule, ScheduleRecord, spentOf } from './schedule.ts';
import { saving } from './store.ts';
import { nextOccurrences } from './timing.ts';

/** Arms a schedule for its next occurrence by the clock as it now is. */
export async function rearm(user: UserScope, { value }: Stored<Schedule>, setback: Setback): Promise<void> {
  await changeSchedule(user, value.agent, value.id, async (stored) => {
    const schedule = retimed(stored.value, setback);
    // The schedule is saved as if nothing were armed, because the row may have been claimed under the wrong clock.
    const previous = { ...stored, value: { ...stored.value, nextRunAt: null } };
    return { schedule, writes: await saving(user, schedule, previous, { chain: true }) };
  });
}

/** Arms again each one-off that was recorded as missed, though its time has not come. */
export async function reviveMissed(user: UserScope, agent: string, setback: Setback): Promise<void> {
  for await (const stored of user.records.each(ScheduleRecord, spentOf(agent))) {
    const { timing, lastRunAt } = stored.value;
    if (timing.kind === 'at' && timing.at !== lastRunAt && timing.at > setback.unservedSince)
      await rearm(user, stored, setback);
  }
}

function retimed(before: Schedule, { now, unservedSince }: Setback): Schedule {
  const { enabled, zone, lateMs, lastRunAt, createdAt, nextRunAt: armed } = before;
  if (!enabled) return before;
  const countsFromFuture =
    before.timing.kind === 'every' && before.timing.anchorMs === createdAt && createdAt > now;
  const timing = countsFromFuture ? { ...before.timing, anchorMs: now } : before.timing;
  const [next = armed] = nextOccurrences(timing, Math.max(unservedSince, now - lateMs), zone, 2).filter(
    (at) => at !== lastRunAt || at - now > NEAR_ENOUGH_MS,
  );
  return { ...before, timing, nextRunAt: next, restUntil: null };
}
