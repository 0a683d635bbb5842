import { z } from '@hono/zod-openapi';
import { describeTime } from '../../core/accounts/local-time.ts';
import { READ_FAILURES } from '../../core/gate/watched-read.ts';
import { Instant } from '../../http/api.ts';
import { iso, isoOrNull, MINUTE } from '../../platform/clock.ts';
import { Occurrence, Schedule } from './schedule.ts';
import { nextOccurrences } from './timing.ts';
import { type Audience, timingInWords } from './timing-in-words.ts';
import { type Checks, isRestless } from './watch-checks.ts';
import { checksOf } from './watch-records.ts';

const ChecksView = z
  .object({
    lastCheckedAt: Instant,
    unchanged: z.number().openapi({ description: 'How many checks in a row have found the same result' }),
    restless: z
      .boolean()
      .openapi({ description: 'The result differs nearly every time, so few runs are started' }),
    failing: z.object({ cause: z.enum(READ_FAILURES), since: Instant }).nullable(),
  })
  .openapi('WatchChecks');

function viewChecks(checks: Checks | undefined): z.infer<typeof ChecksView> | undefined {
  if (!checks) return undefined;
  const { lastAt, unchanged, failing } = checks;
  return {
    ...{ lastCheckedAt: iso(lastAt), unchanged, restless: isRestless(checks) },
    failing: failing ? { cause: failing.cause, since: iso(failing.since) } : null,
  };
}

export const ScheduleView = z
  .object({
    ...Schedule.pick({ id: true, name: true, session: true, enabled: true, failures: true, trust: true })
      .shape,
    schedule: z.discriminatedUnion('kind', [
      z.object({ kind: z.literal('cron'), expr: z.string(), tz: z.string().optional() }),
      z.object({ kind: z.literal('at'), at: Instant }),
      z.object({ kind: z.literal('every'), everyMs: z.number() }),
    ]),
    when: z
      .string()
      .openapi({ description: 'Its timing in the user’s language, such as “weekdays at 15:00”' }),
    message: z.string().optional(),
    reminder: z.string().optional(),
    ...Schedule.pick({ watch: true, deliver: true, model: true }).shape,
    checks: ChecksView.optional(),
    lateMinutes: z.number(),
    nextRunAt: Instant.nullable(),
    timezone: z.string(),
    nextLocalTimes: z.array(z.string()).openapi({ description: 'Up to three, in `timezone`' }),
    createdAt: Instant,
    costLast30DaysUsd: z
      .number()
      .openapi({ description: 'What its runs, and the work that they handed on, have cost' }),
    problems: z
      .array(z.string())
      .optional()
      .openapi({ description: 'With `check`: what its commands and scripts lack, and why its watch fails' }),
  })
  .openapi('Schedule');
export type ScheduleView = z.infer<typeof ScheduleView>;

export function viewSchedule(
  schedule: Schedule,
  audience: Audience,
  costLast30DaysUsd: number,
): ScheduleView {
  const userZone = audience.zone;
  const { timing, kind, text, lateMs, nextRunAt, createdAt } = schedule;
  const timezone = (timing.kind === 'cron' && timing.tz) || userZone;
  const times = nextRunAt === null ? [] : [nextRunAt, ...nextOccurrences(timing, nextRunAt, userZone, 2)];
  return ScheduleView.parse({
    ...schedule,
    schedule: timing.kind === 'at' ? { ...timing, at: iso(timing.at) } : timing,
    when: timingInWords(timing, audience),
    [kind]: text,
    checks: viewChecks(checksOf(schedule)),
    lateMinutes: lateMs / MINUTE,
    nextRunAt: isoOrNull(nextRunAt),
    timezone,
    nextLocalTimes: times.map((time) => describeTime(time, timezone)),
    createdAt: iso(createdAt),
    costLast30DaysUsd,
  });
}

export const OccurrenceView = z
  .object({
    ...Occurrence.shape,
    scheduledAt: Instant,
    at: Instant,
    costUsd: z
      .number()
      .openapi({ description: 'What the run, and the work that it handed on, has cost so far' }),
  })
  .openapi('ScheduleRun');
export type OccurrenceView = z.infer<typeof OccurrenceView>;

export function viewOccurrence(occurrence: Occurrence, costUsd: number): OccurrenceView {
  return { ...occurrence, scheduledAt: iso(occurrence.scheduledAt), at: iso(occurrence.at), costUsd };
}
