import { z } from 'zod';
import { RunError } from '../../core/runs/run.ts';
import { leastTrusted, Trust } from '../../core/workspace/labels.ts';
import { ownedBy } from '../../core/workspace/owned-by.ts';
import { DAY } from '../../platform/clock.ts';
import { sortable } from '../../platform/ids.ts';
import { BOOKKEEPING, type Scrub, topicUnder } from '../../platform/record-policies.ts';
import { put, recordType, type Write } from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { withoutMarks } from '../../text/forgotten.ts';
import { oneLine } from '../../text/note-lines.ts';
import { slice } from '../../text/text.ts';
import { Timing } from './timing.ts';
import { Checks } from './watch-checks.ts';
import { isTouchedBy } from './watch-input.ts';

const HISTORY_KEPT_MS = 90 * DAY;

/** A read that code makes before the model is called, which it is only if the result has changed. */
export const Watch = z.object({ tool: z.string(), input: z.record(z.string(), z.unknown()) });
export type Watch = z.infer<typeof Watch>;

export const Schedule = z.object({
  id: z.string(),
  agent: z.string(),
  /** The session to which the schedule's messages are delivered. */
  session: z.string(),
  name: z.string(),
  timing: Timing,
  /** A `message` is a prompt for a run. A `reminder` is delivered as it is. */
  kind: z.enum(['message', 'reminder']),
  text: z.string(),
  /** It is part of the instruction, and has the text's label. */
  watch: Watch.optional(),
  checks: Checks.optional(),
  /** With `reply`, the run's final reply is its message to the owner. */
  deliver: z.literal('reply').optional(),
  model: z.literal('small').optional(),
  /** The lower of the name's label and the text's. */
  trust: Trust,
  /** Absent if both have the label in `trust`. */
  labels: z.object({ name: Trust, text: Trust }).optional(),
  /** The addresses in a labelled text that the owner, a search or a page gave. They are delivered as live links. */
  links: z.array(z.string()).optional(),
  enabled: z.boolean(),
  /** An occurrence that is later than this is missed. */
  lateMs: z.number(),
  /** The one occurrence that is armed. Replacing it is what claims it. */
  nextRunAt: z.number().nullable(),
  lastRunAt: z.number().nullable(),
  /** The user's time zone when `nextRunAt` was worked out. */
  zone: z.string(),
  /** The run that is under way, and its place in the history. */
  active: z.object({ runId: z.string(), number: z.number() }).nullable(),
  /** When the last run that has ended began, and how it ended. `code` is its error's. */
  lastEnded: z
    .object({
      at: z.number(),
      status: z.enum(['succeeded', 'failed', 'cancelled']),
      code: z.string().optional(),
    })
    .optional(),
  /** How many runs have failed in a row. */
  failures: z.number(),
  restUntil: z.number().nullable(),
  occurrences: z.number(),
  /** The id of the run that made the schedule. */
  createdBy: z.string().nullable(),
  createdAt: z.number(),
});
export type Schedule = z.infer<typeof Schedule>;

/** What became of one time at which a schedule was to run, or of a stretch of them that were missed. */
export const Occurrence = z.object({
  number: z.number(),
  status: z.enum(['delivered', 'running', 'succeeded', 'failed', 'cancelled', 'missed']),
  scheduledAt: z.number(),
  at: z.number(),
  /** How many occurrences this entry covers, from `scheduledAt` on. `reason` says why they were missed. */
  count: z.number(),
  reason: z.enum(['late', 'paused', 'still_running', 'backing_off', 'zone_changed']).nullable(),
  manual: z.boolean(),
  runId: z.string().nullable(),
  error: RunError.nullable(),
});
export type Occurrence = z.infer<typeof Occurrence>;
export const OccurrenceRecord = recordType('occurrence', Occurrence, BOOKKEEPING);

/** A one-off that has run is stored under another prefix, so that it counts towards no limit. */
export const liveOf = (agent: string) => `${ownedBy(agent)}schedule/live/`;
export const spentOf = (agent: string) => `${ownedBy(agent)}schedule/spent/`;
export const schedulesOf = (agent: string) => `${ownedBy(agent)}schedule/`;
export const historyOf = (agent: string, id: string) => `${ownedBy(agent)}occurrence/${id}/`;

export function isSpent({ timing, nextRunAt, active, enabled }: Schedule): boolean {
  return timing.kind === 'at' && enabled && nextRunAt === null && !active;
}

type Labels = NonNullable<Schedule['labels']>;

export const labelsOf = ({ labels, trust }: Schedule): Labels => labels ?? { name: trust, text: trust };

export function labelled(labels: Labels): Pick<Schedule, 'trust' | 'labels'> {
  return {
    trust: leastTrusted([labels.name, labels.text]),
    labels: labels.name === labels.text ? undefined : labels,
  };
}

/** A cron schedule with no zone of its own follows the user's. */
export function hasMoved({ timing, zone }: Schedule, userZone: string): boolean {
  return timing.kind === 'cron' && !timing.tz && zone !== userZone;
}

export const keptUntil = (user: UserScope) => user.clock.now() + HISTORY_KEPT_MS;

export function putOccurrence(user: UserScope, { agent, id }: Schedule, occurrence: Occurrence): Write {
  return put(OccurrenceRecord, historyOf(agent, id) + sortable(occurrence.number), occurrence, {
    expiresAt: keptUntil(user),
  });
}

/** The default name of a schedule, made from its text. */
export const nameFor = (text: string) => slice(oneLine(text), 0, 60);

export const ScheduleRecord = recordType('schedule', Schedule, {
  forget: {
    kind: 'schedule',
    prefix: schedulesOf,
    identify: ({ id, name }) => ({ where: id, title: name }),
    sessionOf: ({ createdBy, session }) => (createdBy === null ? undefined : session),
    scrub: scrubbedSchedule,
  },
  restore: 'put-back',
  export: { as: 'schedules', by: 'carrier' },
  changes: topicUnder('schedules', schedulesOf),
});

/**
 * A schedule goes on with what a forget leaves of its text. It is removed if nothing is left, or if the forget touches its
 * watch, since a command or an address with a gap in it would be another.
 */
function scrubbedSchedule(schedule: Schedule, scrub: Scrub): Schedule | undefined {
  const marked = scrub(schedule.text);
  const text = marked === schedule.text ? marked : withoutMarks(marked);
  if ((schedule.watch && isTouchedBy(schedule.watch, scrub)) || text === '') return undefined;
  const isRenamed = schedule.name === nameFor(schedule.text) || scrub(schedule.name) !== schedule.name;
  const name = isRenamed ? nameFor(text) : schedule.name;
  const { text: label } = labelsOf(schedule);
  return {
    ...schedule,
    ...{ text, name },
    ...(name !== schedule.name && schedule.labels && labelled({ name: label, text: label })),
    ...(schedule.links && { links: schedule.links.filter((link) => text.includes(link)) }),
  };
}
