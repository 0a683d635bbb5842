import { z } from 'zod';
import { describeTime } from '../../core/accounts/local-time.ts';
import { type Profile, quietUntil, readProfile } from '../../core/accounts/profile.ts';
import { eventType } from '../../core/runs/events.ts';
import { defineTool, type ToolContext } from '../../core/runs/tool.ts';
import { isoOrNull, MINUTE } from '../../platform/clock.ts';
import { Fault } from '../../platform/fault.ts';
import { oneLine } from '../../text/note-lines.ts';
import { allowing, needToAllow } from './allowing.ts';
import { cronInWords } from './cron-in-words.ts';
import { CronInput, fieldsOf } from './cron-input.ts';
import { type Draft, draftChange, draftNew, draftRemoval } from './edit.ts';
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

const DONE = { add: 'Armed', update: 'Changed', remove: 'Removed', run: 'Started' };

export const cronTool = defineTool({
  name: 'cron',
  description:
    "Set reminders and recurring work, in the user's time zone. Tell the user the next time that it answers with.",
  input: CronInput,
  effect: 'write',
  profile: 'messaging',
  output: 'trusted',
  async needs(input, context) {
    const { action, id, name, message, allow } = input;
    const { user, origin } = context;
    if (allow) return [await needToAllow(input, allow, context)];
    if (action === 'list') return [{ capability: 'schedules', act: 'read' }];
    if (action === 'add') return [{ capability: 'schedules', act: message ? 'instruct' : 'note' }];
    // A reminder that outside text made may also be changed by outside text. Any other schedule is the owner's.
    const { kind, trust } = (await requireSchedule(user, origin.replyTo.agent, id ?? name ?? '')).value;
    const own = kind === 'reminder' && trust === 'untrusted' && !message;
    return [{ capability: 'schedules', act: own ? 'note' : action === 'remove' ? 'delete' : 'instruct' }];
  },
  inWords: cronInWords,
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
    const granted = input.allow ? await allowing(schedule, input.allow, context) : [];
    const permission = input.allow
      ? `; may use ${input.allow.tool} unasked, ${input.allow.perDay} a day`
      : '';
    return {
      content: `${DONE[input.action]} ${describe(schedule, profile, 3)}${permission}`,
      writes: [...writes, ...granted],
      events: [receipt],
    };
  },
});

async function draft(
  input: CronInput,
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
