import { z } from 'zod';
import { describeTime, readTime, TimeZone } from '../../core/accounts/local-time.ts';
import { type Profile, quietUntil, readProfile } from '../../core/accounts/profile.ts';
import { eventType } from '../../core/runs/events.ts';
import { defineTool, type ToolContext } from '../../core/runs/tool.ts';
import { iso, isoOrNull, MINUTE } from '../../platform/clock.ts';
import { describeIssues } from '../../platform/environment.ts';
import { Fault } from '../../platform/fault.ts';
import { oneLine } from '../../text/note-lines.ts';
import { type Draft, draftChange, draftNew, draftRemoval, ScheduleFields } from './edit.ts';
import { draftRunNow } from './fire.ts';
import type { Schedule } from './schedule.ts';
import { liveSchedules, requireSchedule } from './store.ts';
import { nextOccurrences } from './timing.ts';

export const ScheduleEvent = eventType('schedule', {
  action: z.string(),
  scheduleId: z.string(),
  nextRunAt: z.string().nullable(),
});

const MAX_LISTED = 100;

const Input = z.object({
  action: z.enum(['add', 'list', 'update', 'remove', 'run']),
  id: z.string().optional().describe('Its id or name'),
  name: z.string().optional(),
  schedule: z
    .object({
      kind: z.enum(['cron', 'at', 'every']),
      expr: z.string().optional().describe('Five fields, in local time'),
      tz: z.string().optional().describe('For expr or at, only if the user names another zone'),
      at: z.string().optional().describe('YYYY-MM-DDTHH:MM, in local time'),
      inMinutes: z.number().positive().max(5_000_000).optional().describe('Instead of at'),
      everyMs: z.number().optional(),
    })
    .optional(),
  reminder: z.string().optional().describe('Text that is sent as it is. Prefer this'),
  message: z.string().optional().describe('Or a prompt for a background run of yours'),
  enabled: z.boolean().optional(),
});
type Input = z.infer<typeof Input>;

const DONE = { add: 'Armed', update: 'Changed', remove: 'Removed', run: 'Started' };

export const cronTool = defineTool({
  name: 'cron',
  description:
    "Set reminders and recurring work, in the user's time zone. Tell the user the next time that it answers with.",
  input: Input,
  effect: 'write',
  profile: 'messaging',
  output: 'trusted',
  async needs({ action, id, name, message }, { user, origin }) {
    if (action === 'list') return [{ capability: 'schedules', act: 'read' }];
    if (action === 'add') return [{ capability: 'schedules', act: message ? 'instruct' : 'note' }];
    // A reminder that outside text made may also be changed by outside text. Any other schedule is the owner's.
    const { kind, trust } = (await requireSchedule(user, origin.replyTo.agent, id ?? name ?? '')).value;
    const own = kind === 'reminder' && trust === 'untrusted' && !message;
    return [{ capability: 'schedules', act: own ? 'note' : action === 'remove' ? 'delete' : 'instruct' }];
  },
  async run(input, context) {
    const { user, origin } = context;
    const profile = await readProfile(user);
    if (input.action === 'list') {
      const all = await liveSchedules(user, origin.replyTo.agent);
      const lines = all.slice(0, MAX_LISTED).map(({ value }) => describe(value, profile, 1));
      return {
        content:
          [...lines, ...(all.length > MAX_LISTED ? [`And ${all.length - MAX_LISTED} more.`] : [])].join(
            '\n',
          ) || 'There are none.',
      };
    }

    const { schedule, writes } = await draft(input, context, profile);
    const { id: scheduleId, nextRunAt } = schedule;
    const receipt = ScheduleEvent.make({ action: input.action, scheduleId, nextRunAt: isoOrNull(nextRunAt) });
    return { content: `${DONE[input.action]} ${describe(schedule, profile, 3)}`, writes, events: [receipt] };
  },
});

async function draft(
  input: Input,
  { user, origin, operation, runId, trust: own, kind, approved }: ToolContext,
  { timezone }: Profile,
): Promise<Draft> {
  // An instruction that the owner has read and approved is theirs.
  const trust = approved && (input.action !== 'add' || input.message) ? 'trusted' : own;
  const { agent } = origin.replyTo;
  const fields = fieldsOf(input, user.clock.now(), timezone);

  // A background run may not schedule runs unapproved, or it could keep itself going for ever, with a new spending cap
  // each time.
  const assertMayStartRuns = (payload: Schedule['kind'] | undefined) => {
    if (kind.background && !approved && payload === 'message')
      throw new Fault(
        'invalid_request',
        'In the background you can set only reminders. Ask the user about the rest.',
      );
  };
  assertMayStartRuns(fields.message === undefined ? undefined : 'message');
  if (input.action === 'add')
    return draftNew(user, fields, {
      id: `sch_${operation.slice(0, 12)}`,
      ...origin.replyTo,
      trust,
      createdBy: runId,
    });

  const word = input.id ?? input.name;
  if (!word) throw new Fault('invalid_request', "id: give the schedule's id or name.");
  const stored = await requireSchedule(user, agent, word);
  if (input.action === 'remove') return draftRemoval(user, stored);
  if (input.action === 'run' || fields.schedule || fields.enabled) assertMayStartRuns(stored.value.kind);
  return input.action === 'run' ? draftRunNow(user, stored) : draftChange(user, stored, fields, trust);
}

function fieldsOf(
  { action: _action, id: _id, schedule, ...same }: Input,
  now: number,
  userZone: string,
): ScheduleFields {
  const { kind, expr, inMinutes, everyMs } = schedule ?? {};
  const { data: tz, error } = TimeZone.optional().safeParse(schedule?.tz || undefined);
  if (error) throw new Fault('invalid_request', `schedule.tz: ${describeIssues(error)}`);
  const at = inMinutes ? iso(now + inMinutes * MINUTE) : schedule?.at;
  const anchorMs = kind === 'every' && at ? readTime('schedule.at', at, tz ?? userZone, '09:00') : undefined;
  const timings = { cron: { expr, tz }, at: { at, tz }, every: { everyMs, anchorMs } };
  const given = Object.entries({ ...same, schedule: kind && { kind, ...timings[kind] } }).filter(
    ([, value]) => value !== undefined && value !== '',
  );
  const parsed = ScheduleFields.safeParse(Object.fromEntries(given));
  if (!parsed.success) throw new Fault('invalid_request', describeIssues(parsed.error));
  return parsed.data;
}

/** The description is made from what is stored, so that what the user is promised is what will happen. */
function describe(
  { id, name, timing, kind, text, trust, nextRunAt, enabled }: Schedule,
  profile: Profile,
  count: number,
): string {
  const zone = (timing.kind === 'cron' && timing.tz) || profile.timezone;
  const times =
    nextRunAt === null ? [] : [nextRunAt, ...nextOccurrences(timing, nextRunAt, profile.timezone, count - 1)];
  const quiet = kind === 'message' && times.some((time) => quietUntil(time, profile) !== undefined);
  return [
    trust === 'trusted'
      ? `${id} "${oneLine(name)}": ${kind} "${oneLine(text, 200)}"`
      : `${id}: a ${kind} whose text is from an outside source`,
    timing.kind === 'cron'
      ? timing.expr
      : timing.kind === 'every' && `every ${timing.everyMs / MINUTE} minutes`,
    times.length > 0
      ? `next: ${times.map((time) => describeTime(time, zone)).join(', ')} (${zone})`
      : !enabled && 'paused',
    quiet && 'that is in quiet hours, so what it sends waits until they end, as a reminder would not',
  ]
    .filter(Boolean)
    .join('; ');
}
