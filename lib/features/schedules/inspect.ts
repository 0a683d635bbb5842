import type { Facts } from '../../core/accounts/trail.ts';
import { iso } from '../../platform/clock.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { historyOf, OccurrenceRecord, type Schedule, ScheduleRecord, schedulesOf } from './schedule.ts';

const MAX_SCHEDULES = 50;
const RUNS_EACH = 5;

/** The schedules that are to come or ran last, and their last runs, with no name and no text. */
export async function inspectSchedules(user: UserScope, agents: string[]): Promise<Record<string, Facts[]>> {
  const all: Schedule[] = [];
  for (const agent of agents)
    for await (const { value } of user.records.each(ScheduleRecord, schedulesOf(agent))) all.push(value);
  const activeAt = ({ nextRunAt, lastRunAt, createdAt }: Schedule) => nextRunAt ?? lastRunAt ?? createdAt;
  const shown = all.sort((a, b) => activeAt(b) - activeAt(a)).slice(0, MAX_SCHEDULES);

  const runs = shown.map(async ({ agent, id }) => {
    const latest = await user.records.list(OccurrenceRecord, {
      prefix: historyOf(agent, id),
      reverse: true,
      limit: RUNS_EACH,
    });
    return latest.map(({ value: { at, scheduledAt, status, reason, runId, error } }) => ({
      at: iso(at),
      schedule: id,
      status: status === 'delivered' ? 'posted' : status,
      lateMs: at - scheduledAt,
      why: reason ?? error?.code,
      run: runId ?? undefined,
    }));
  });
  return {
    schedules: shown.map(({ id, agent, kind, timing, zone, enabled, nextRunAt, failures }) => ({
      ...{
        id,
        agent,
        kind,
        timing: timing.kind === 'cron' ? timing.expr : timing.kind,
        zone,
        enabled,
        failures,
      },
      next: nextRunAt === null ? undefined : iso(nextRunAt),
    })),
    scheduleRuns: (await Promise.all(runs)).flat(),
  };
}
