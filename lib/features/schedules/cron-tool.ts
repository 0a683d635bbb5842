import { z } from 'zod';
import { type Profile, readProfile } from '../../core/accounts/profile.ts';
import { checkedWatch } from '../../core/gate/watched-read.ts';
import { approvalBehind } from '../../core/questions/approvals.ts';
import { eventType } from '../../core/runs/events.ts';
import type { Journal } from '../../core/runs/journal.ts';
import { shownUrls } from '../../core/runs/known-urls.ts';
import { defineTool, type ToolContext } from '../../core/runs/tool.ts';
import { isoOrNull } from '../../platform/clock.ts';
import { Fault } from '../../platform/fault.ts';
import { isAmong, urlsIn } from '../../text/urls.ts';
import { allowing, needToAllow } from './allowing.ts';
import { cronInWords } from './cron-in-words.ts';
import { CronInput, fieldsOf } from './cron-input.ts';
import { type Draft, draftChange, draftNew, draftRemoval } from './edit.ts';
import { draftRunNow } from './fire.ts';
import { describe, listed } from './listing.ts';
import { labelsOf, type Schedule } from './schedule.ts';
import { requireSchedule } from './store.ts';

export const ScheduleEvent = eventType('schedule', {
  action: z.string(),
  scheduleId: z.string(),
  nextRunAt: z.string().nullable(),
});

const MAX_LINKS = 20;

const DONE = { add: 'Armed', update: 'Changed', remove: 'Removed', run: 'Started' };

export const cronTool = defineTool({
  name: 'cron',
  description:
    'Set reminders and recurring work. For "tell me when…", give a watch: message then runs only when its result changes. Tell the user the next time.',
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
    const { value: schedule } = await requireSchedule(user, origin.replyTo.agent, id ?? name ?? '');
    const own = schedule.kind === 'reminder' && labelsOf(schedule).text === 'untrusted' && !message;
    const act = own ? 'note' : action === 'remove' ? 'delete' : 'instruct';
    return [{ capability: 'schedules', act, subject: schedule.id }];
  },
  inWords: cronInWords,
  async run(input, context) {
    const profile = await readProfile(context.user);
    if (input.action === 'list') return listed(input.id, context, profile);

    const { schedule, writes } = await draft(input, context, profile);
    const { id: scheduleId, nextRunAt } = schedule;
    const receipt = ScheduleEvent.make({ action: input.action, scheduleId, nextRunAt: isoOrNull(nextRunAt) });
    const granted = input.allow ? await allowing(schedule, input.allow, context) : [];
    const permission = input.allow
      ? `; may use ${input.allow.tool} unasked, ${input.allow.perDay} a day`
      : '';
    const { content, trust } = describe(schedule, { profile, seenBy: context.trust, times: 3 });
    return {
      content: `${DONE[input.action]} ${content}${permission}`,
      trust,
      writes: [...writes, ...granted],
      events: [receipt],
    };
  },
});

async function draft(input: CronInput, context: ToolContext, { timezone }: Profile): Promise<Draft> {
  const { user, origin, operation, runId, trust: own, kind, approved, journal } = context;
  // An instruction that the owner has read and approved is theirs.
  const trust = approved && (input.action !== 'add' || input.message) ? 'trusted' : own;
  const { agent } = origin.replyTo;
  const fields = fieldsOf(input, await askedAt(context), timezone);
  if (fields.watch) await checkedWatch({ ...context, agent }, fields.watch);
  const links = trust === 'trusted' ? undefined : shownLinks(fields.reminder ?? '', journal);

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
      links,
      createdBy: runId,
    });

  const word = input.id ?? input.name;
  if (!word) throw new Fault('invalid_request', "id: give the schedule's id or name.");
  const stored = await requireSchedule(user, agent, word);
  if (input.action === 'remove') return draftRemoval(user, stored);
  const changesRuns = [fields.watch, fields.deliver, fields.model].some((option) => option !== undefined);
  if (input.action === 'run' || fields.schedule || fields.enabled || changesRuns)
    assertMayStartRuns(stored.value.kind);
  return input.action === 'run'
    ? draftRunNow(user, stored)
    : draftChange(user, stored, fields, { trust, links });
}

/** "In an hour" counts from when the call was first made, because its approval showed that time. */
async function askedAt(context: ToolContext): Promise<number> {
  const approval = context.approved ? await approvalBehind(context) : undefined;
  return approval?.value.createdAt ?? context.user.clock.now();
}

function shownLinks(text: string, journal: Journal): string[] {
  const shown = shownUrls(journal);
  return urlsIn(text)
    .filter((url) => isAmong(url, shown))
    .slice(0, MAX_LINKS);
}
