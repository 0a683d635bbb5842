import { describeTime } from '../../core/accounts/local-time.ts';
import { type Profile, quietUntil } from '../../core/accounts/profile.ts';
import type { ToolContext } from '../../core/runs/tool.ts';
import { leastTrusted, type Trust } from '../../core/workspace/labels.ts';
import { MINUTE } from '../../platform/clock.ts';
import { oneLine } from '../../text/note-lines.ts';
import { describeLastRun, readLastRun } from './last-run.ts';
import { labelsOf, type Schedule } from './schedule.ts';
import { liveSchedules, requireSchedule } from './store.ts';
import { nextOccurrences } from './timing.ts';
import { checksOf } from './watch-records.ts';

const MAX_LISTED = 100;
const TEXT_CHARS = 200;

interface Showing {
  profile: Profile;
  /** The label of the context that is shown the schedule. A clean one is not shown its labelled fields. */
  seenBy: Trust;
  /** How many of the next times to give. */
  times: number;
}

type Described = { content: string; trust: Trust };

/**
 * Lists the schedules for the model. One that it asks for by id is shown with its labelled fields, and taints.
 * A schedule's own run is also shown what the earlier ones wrote, which is where their pointers lead.
 */
export async function listed(
  id: string | undefined,
  { user, origin, trust: seenBy }: ToolContext,
  profile: Profile,
): Promise<Described> {
  const { agent } = origin.replyTo;
  if (id) {
    const { value } = await requireSchedule(user, agent, id);
    const { content, trust } = describe(value, { profile, seenBy: 'untrusted', times: 3 });
    const last = value.id === origin.schedule ? await readLastRun({ user, agent }, value.id) : undefined;
    const earlier = last ? describeLastRun(last, { zone: profile.timezone, seenBy: 'untrusted' }) : [];
    return {
      content: [content, ...earlier.map(({ text }) => text)].join('\n'),
      trust: leastTrusted([trust, ...earlier.map((one) => one.trust)]),
    };
  }

  const all = await liveSchedules(user, agent);
  const shown = all.slice(0, MAX_LISTED).map(({ value }) => describe(value, { profile, seenBy, times: 1 }));
  const more = all.length > MAX_LISTED ? [`And ${all.length - MAX_LISTED} more.`] : [];
  return {
    content:
      [...shown.map(({ content }) => content), ...more].join('\n') || 'There are no reminders or schedules.',
    trust: leastTrusted(shown.map(({ trust }) => trust)),
  };
}

/** The description is made from what is stored, so that what the user is promised is what will happen. */
export function describe(schedule: Schedule, showing: Showing): Described {
  const { id, name, kind, text, trust } = schedule;
  const { seenBy } = showing;
  const labels = labelsOf(schedule);
  const isShown = (label: Trust) => label === 'trusted' || seenBy === 'untrusted';
  const called = isShown(labels.name) ? ` "${oneLine(name)}"` : '';
  const says = isShown(labels.text)
    ? `"${oneLine(text, TEXT_CHARS)}"`
    : '(to read it, list with this id; the user knows it by its words)';
  return {
    content: [
      `${id}${called}: ${kind} ${says}`,
      ...optionsOf(schedule, isShown(labels.text)),
      ...whenOf(schedule, showing),
    ].join('; '),
    trust: seenBy === 'untrusted' ? trust : 'trusted',
  };
}

function optionsOf(schedule: Schedule, showsWatch: boolean): string[] {
  const { watch, deliver, model } = schedule;
  const read =
    watch && showsWatch ? `${watch.tool} ${oneLine(JSON.stringify(watch.input), TEXT_CHARS)}` : 'something';
  const failing = checksOf(schedule)?.failing;
  return [
    watch && `watches ${read}`,
    failing && `its last read did not work (${failing.cause})`,
    deliver && 'delivers its reply',
    model && 'small model',
  ].filter((part) => part !== undefined);
}

function whenOf(
  { timing, kind, nextRunAt, enabled }: Schedule,
  { profile, times: count }: Showing,
): string[] {
  const zone = (timing.kind === 'cron' && timing.tz) || profile.timezone;
  const times =
    nextRunAt === null ? [] : [nextRunAt, ...nextOccurrences(timing, nextRunAt, profile.timezone, count - 1)];
  const quiet = kind === 'message' && times.some((time) => quietUntil(time, profile) !== undefined);
  return [
    timing.kind === 'cron'
      ? timing.expr
      : timing.kind === 'every' && `every ${timing.everyMs / MINUTE} minutes`,
    times.length > 0
      ? `next: ${times.map((time) => describeTime(time, zone)).join(', ')} (${zone})`
      : !enabled && 'paused',
    quiet && 'that is in quiet hours, so what it sends waits until they end, as a reminder would not',
  ].filter((part) => part !== false);
}
