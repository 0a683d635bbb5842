import { readProfile } from '../../core/accounts/profile.ts';
import { type Diagnosis, mendable } from '../../core/runs/health-check.ts';
import type { JobContext } from '../../core/runs/job.ts';
import type { Stored } from '../../platform/record-type.ts';
import { OVERDUE_MS } from '../../platform/sweep.ts';
import { adviceOn, describeLacks } from '../requirements/index.ts';
import { wasHeldByPause } from './fire.ts';
import { lacksOf } from './lacks.ts';
import type { Schedule } from './schedule.ts';
import { liveSchedules, saving } from './store.ts';
import { nextOccurrence } from './timing.ts';
import { checksOf } from './watch-records.ts';

export async function checkSchedules(context: JobContext, fix: boolean): Promise<Diagnosis[]> {
  const { user, agent } = context;
  const [all, { timezone }] = await Promise.all([liveSchedules(user, agent), readProfile(user)]);
  const now = user.clock.now();
  const rearm = async (stored: Stored<Schedule>) => {
    const nextRunAt = stored.value.nextRunAt ?? nextOccurrence(stored.value.timing, now, timezone) ?? null;
    const isPast = nextRunAt !== null && nextRunAt <= now;
    // An occurrence that is past is left to the sweep, which runs it or records it as missed.
    const previous = {
      ...stored,
      value: { ...stored.value, nextRunAt: isPast ? nextRunAt : null },
      dueAt: now,
    };
    await user.records.commit(await saving(user, { ...stored.value, nextRunAt }, previous));
  };

  const faults = await lacking(
    context,
    all.map(({ value }) => value),
  );
  for (const stored of all.filter(({ value }) => value.enabled)) {
    const { name, nextRunAt, timing, failures } = stored.value;
    const unarmed =
      nextRunAt === null
        ? nextOccurrence(timing, now, timezone) !== undefined
        : stored.dueAt === undefined || nextRunAt < now - OVERDUE_MS;
    if (unarmed && stored.dueAt !== undefined && (await wasHeldByPause(user, stored.value, now)))
      faults.push({
        status: 'warning',
        message: `The schedule "${name}" is late, because the operator paused background work.`,
        advice: 'It goes on after `wakeful admin resume`.',
      });
    else if (unarmed)
      faults.push(await mendable(fix, `The schedule "${name}" is not armed.`, () => rearm(stored)));
    if (checksOf(stored.value)?.failing)
      faults.push({
        status: 'warning',
        message: `The schedule "${name}" could not read what it watches.`,
        advice: 'See why with `wakeful schedules show`.',
      });
    if (failures > 1)
      faults.push({
        status: 'warning',
        message: `The schedule "${name}" has failed ${failures} times in a row.`,
        advice: 'See its runs with `wakeful schedules show`.',
      });
  }

  const paused = all.filter(({ value }) => !value.enabled).length;
  const advice = 'To start one, run `wakeful schedules resume`.';
  return paused > 0
    ? [...faults, { status: 'warning', message: `Paused schedules: ${paused}.`, advice }]
    : faults;
}

/** A paused schedule is checked too, because imported ones wait paused while their owner sets things up. */
async function lacking(context: JobContext, schedules: Schedule[]): Promise<Diagnosis[]> {
  const all = await lacksOf(context, context.record.value, schedules);
  return schedules.flatMap(({ name }, index): Diagnosis[] => {
    const lacks = all[index] ?? [];
    const message = `The schedule "${name}": ${describeLacks(lacks).join(' ')}`;
    return lacks.length > 0 ? [{ status: 'warning', message, advice: adviceOn(lacks) }] : [];
  });
}
