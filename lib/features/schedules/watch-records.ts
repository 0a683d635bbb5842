import { z } from 'zod';
import { type JobType, putJob } from '../../core/runs/job.ts';
import { Trust } from '../../core/workspace/labels.ts';
import { ownedBy } from '../../core/workspace/owned-by.ts';
import { derivedId } from '../../platform/ids.ts';
import { BOOKKEEPING } from '../../platform/record-policies.ts';
import { recordType, remove, type Write } from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { oneLine } from '../../text/note-lines.ts';
import { visible } from '../../text/visible.ts';
import type { Schedule } from './schedule.ts';
import type { Checks } from './watch-checks.ts';

/** A result as it is compared. The digest is of all of it, and the text is its start. A forget takes the text. */
export const Snapshot = z.object({ digest: z.string(), text: z.string().optional(), trust: Trust });
export type Snapshot = z.infer<typeof Snapshot>;

/** What a run is told of its watch: our own words, and then the data. */
export const News = z.object({
  heading: z.string(),
  data: z.string(),
  trust: Trust,
  sources: z.array(z.string()).optional(),
});
export type News = z.infer<typeof News>;

export const Results = z.object({
  /** The result that a run last handled, or else the one that was read when the watch was set. */
  known: Snapshot.optional(),
  /** The digest of the instruction under which `known` was handled. */
  handledFor: z.string().optional(),
  /** What the run of occurrence `number` was given. It becomes `known` only if that run succeeds. */
  offered: z
    .object({ number: z.number(), snapshot: Snapshot, instruction: z.string(), news: News.optional() })
    .optional(),
  /** Why the last read failed. It may quote a server, and no model is shown it. */
  problem: z.string().optional(),
});
export type Results = z.infer<typeof Results>;

const resultsOf = (agent: string) => `${ownedBy(agent)}watch-result/`;
export const resultsKey = ({ agent, id }: Pick<Schedule, 'agent' | 'id'>) => resultsOf(agent) + id;

const withoutText = ({ digest, trust }: Snapshot): Snapshot => ({ digest, trust });

export const ResultsRecord = recordType('watch-result', Results, {
  // The digests stay, so that a forget does not start a run for each watch.
  forget: {
    prefix: resultsOf,
    clear: ({ known, handledFor, offered }) => ({
      ...(known && { known: withoutText(known) }),
      ...(handledFor && { handledFor }),
      ...(offered && {
        offered: {
          number: offered.number,
          instruction: offered.instruction,
          snapshot: withoutText(offered.snapshot),
        },
      }),
    }),
  },
  // The blob of a large result is erased when the next replaces it.
  restore: 'drop',
  export: 'none',
  changes: 'none',
});

export const Check = z.object({
  agent: z.string(),
  id: z.string(),
  /** `set` follows a change of the watch, and starts no run. `asked` starts one even if the result is the same. */
  why: z.enum(['set', 'due', 'asked']),
  scheduledAt: z.number(),
  operation: z.string(),
});
export type Check = z.infer<typeof Check>;

/** An agent's checks are made one at a time, and hold up neither the sweep nor its other jobs. */
export const CheckRecord: JobType<Check> = {
  ...recordType('watch-check', Check, { ...BOOKKEEPING, restore: 'drop' }),
  lane: 'watch',
};

/** A check takes the place of a like one that still waits, so they never pile up. */
export function putCheck(
  user: UserScope,
  { agent, id }: Schedule,
  why: Check['why'],
  scheduledAt: number,
): Write {
  const check = { agent, id, why, scheduledAt, operation: user.newId() };
  return putJob(user, CheckRecord, `${ownedBy(agent)}watch-check/${id}/${why}`, check);
}

export function watchDigest(schedule: Pick<Schedule, 'watch'> | undefined): string | undefined {
  return schedule?.watch && derivedId(schedule.watch.tool, JSON.stringify(schedule.watch.input));
}

/** The checks of the watch that the schedule now has. */
export function checksOf(schedule: Schedule): Checks | undefined {
  return schedule.checks?.of === watchDigest(schedule) ? schedule.checks : undefined;
}

/** When a watch is set, changed or removed, its results go, and a job erases their blobs and reads the new one. */
export function resettingWatch(
  user: UserScope,
  before: Schedule | undefined,
  after: Schedule | undefined,
): Write[] {
  const schedule = after ?? before;
  if (!schedule || watchDigest(before) === watchDigest(after)) return [];
  return [remove(resultsKey(schedule)), putCheck(user, schedule, 'set', user.clock.now())];
}

/** Says why the last read failed, for an operator. It may quote a server. */
export async function watchProblems(user: UserScope, schedule: Schedule): Promise<string[]> {
  if (!checksOf(schedule)?.failing) return [];
  const { problem = '' } = (await user.records.get(ResultsRecord, resultsKey(schedule)))?.value ?? {};
  return [`Its watch could not be read. ${visible(oneLine(problem))}`.trim()];
}
