import { z } from 'zod';
import { readTime, TimeZone } from '../../core/accounts/local-time.ts';
import { DailyLimit } from '../../core/gate/grants.ts';
import { iso, MINUTE } from '../../platform/clock.ts';
import { describeIssues } from '../../platform/environment.ts';
import { Fault } from '../../platform/fault.ts';
import { ScheduleFields } from './fields.ts';
import { watchOf } from './watch-input.ts';

export const CronInput = z.object({
  action: z.enum(['add', 'list', 'update', 'remove', 'run']),
  id: z.string().optional().describe('Its id or name'),
  name: z.string().optional(),
  schedule: z
    .object({
      kind: z.enum(['cron', 'at', 'every']),
      expr: z.string().optional().describe('Five fields, in local time'),
      tz: z.string().optional().describe('Only if the user names another zone'),
      at: z.string().optional().describe('YYYY-MM-DDTHH:MM, in local time'),
      inMinutes: z.number().positive().max(5_000_000).optional().describe('Or from now'),
      everyMs: z.number().optional(),
    })
    .optional(),
  reminder: z.string().optional().describe('Sent as it is. Prefer this'),
  message: z.string().optional().describe('Or a background run’s prompt'),
  watch: z
    .object({ tool: z.string(), input: z.record(z.string(), z.unknown()).optional() })
    .optional()
    .describe('A read: CONNECTOR/TOOL, web_fetch, web_search, read or bash. An empty tool clears it'),
  deliver: z.enum(['reply', 'message']).optional().describe('reply: sends its last reply'),
  model: z.enum(['small', 'main']).optional(),
  enabled: z.boolean().optional(),
  allow: z
    .object({ tool: z.string(), perDay: DailyLimit })
    .optional()
    .describe('If told not to ask each time: asks once to let its runs use this CONNECTOR/TOOL'),
});
export type CronInput = z.infer<typeof CronInput>;

/** The model names the default to go back to it, where the API takes a null. */
function runOptionsIn({
  watch,
  deliver,
  model,
}: Pick<CronInput, 'watch' | 'deliver' | 'model'>): ScheduleFields {
  return {
    watch: watch && (watchOf(watch) ?? null),
    deliver: deliver === 'message' ? null : deliver,
    model: model === 'main' ? null : model,
  };
}

export function fieldsOf(
  { action: _action, id: _id, allow: _allow, schedule, ...same }: CronInput,
  now: number,
  userZone: string,
): ScheduleFields {
  const { kind, expr, inMinutes, everyMs } = schedule ?? {};
  const { data: tz, error } = TimeZone.optional().safeParse(schedule?.tz || undefined);
  if (error) throw new Fault('invalid_request', `schedule.tz: ${describeIssues(error)}`);
  const at = inMinutes ? iso(now + inMinutes * MINUTE) : schedule?.at;
  const anchorMs = kind === 'every' && at ? readTime('schedule.at', at, tz ?? userZone, '09:00') : undefined;
  const timings = { cron: { expr, tz }, at: { at, tz }, every: { everyMs, anchorMs } };
  const given = Object.entries({
    ...same,
    ...runOptionsIn(same),
    schedule: kind && { kind, ...timings[kind] },
  }).filter(([, value]) => value !== undefined && value !== '');
  const parsed = ScheduleFields.safeParse(Object.fromEntries(given));
  if (!parsed.success) throw new Fault('invalid_request', describeIssues(parsed.error));
  return parsed.data;
}
