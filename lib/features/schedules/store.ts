import { whileFree } from '../../core/accounts/agents.ts';
import type { AgentContext } from '../../core/runs/contexts.ts';
import { Fault } from '../../platform/fault.ts';
import { errorFields } from '../../platform/log.ts';
import { put, remove, type Stored, unchanged, type Write } from '../../platform/record-type.ts';
import { ports, type UserScope } from '../../platform/user-scope.ts';
import { slugOf } from '../../text/text.ts';
import { isSpent, keptUntil, labelsOf, liveOf, type Schedule, ScheduleRecord, spentOf } from './schedule.ts';
import { instructionOf } from './watch-input.ts';
import { resettingWatch } from './watch-records.ts';

export function liveSchedules(user: UserScope, agent: string): Promise<Stored<Schedule>[]> {
  return user.records.list(ScheduleRecord, { prefix: liveOf(agent) });
}

/** What the agent is told to do by its unlabelled schedules. A paused one counts, since it can be resumed at a tap. */
export async function scheduleTexts({ user, agent }: AgentContext): Promise<string[]> {
  return (await liveSchedules(user, agent)).flatMap(({ value }) =>
    value.kind === 'message' && labelsOf(value).text === 'trusted' ? instructionOf(value) : [],
  );
}

export async function findSchedule(
  user: UserScope,
  agent: string,
  id: string,
): Promise<Stored<Schedule> | undefined> {
  if (!/^\w{1,64}$/.test(id)) return undefined;
  return (
    (await user.records.get(ScheduleRecord, liveOf(agent) + id)) ??
    user.records.get(ScheduleRecord, spentOf(agent) + id)
  );
}

/** Finds a schedule by its id, or a live one by its name. */
export async function requireSchedule(
  user: UserScope,
  agent: string,
  word: string,
): Promise<Stored<Schedule>> {
  const byId = await findSchedule(user, agent, word);
  const named = byId
    ? [byId]
    : (await liveSchedules(user, agent)).filter(
        ({ value }) => slugOf(word) !== '' && slugOf(value.name) === slugOf(word),
      );
  if (named.length > 1)
    throw new Fault('ambiguous_name', `${named.length} schedules are called "${word}". Give one's id.`);
  if (!named[0]) throw new Fault('not_found', `There is no schedule "${word.slice(0, 200)}".`);
  return named[0];
}

/**
 * Arms the timer, and returns the writes that store the schedule. A timer with no record behind it does
 * nothing, so arming comes first. In a `chain`, a timer that cannot be armed is left to the sweep.
 */
export async function saving(
  user: UserScope,
  schedule: Schedule,
  previous: Stored<Schedule> | undefined,
  { chain = false } = {},
): Promise<Write[]> {
  const { agent, id, nextRunAt } = schedule;
  const spent = isSpent(schedule);
  const key = (spent ? spentOf(agent) : liveOf(agent)) + id;
  const arm = (at: number) =>
    ports
      .timers(user)
      .arm(key, at)
      .catch((error: unknown) => {
        if (!chain) throw error;
        user.log('warn', 'timer.lost', { key, ...errorFields(error) });
        return at;
      });
  const dueAt =
    nextRunAt === null
      ? undefined
      : nextRunAt === previous?.value.nextRunAt
        ? previous.dueAt
        : await arm(nextRunAt);

  const moved = previous && previous.key !== key;
  return [
    await whileFree(user, agent),
    put(ScheduleRecord, key, schedule, {
      expect: moved ? undefined : unchanged(previous),
      dueAt,
      expiresAt: spent ? keptUntil(user) : undefined,
    }),
    ...(moved ? [remove(previous.key, unchanged(previous))] : []),
    ...resettingWatch(user, previous?.value, schedule),
  ];
}

/** Removes a timer that a committed change has made pointless. If that fails, the timer fires once and does nothing. */
export async function disarm(
  user: UserScope,
  { key, value: { nextRunAt } }: Stored<Schedule>,
): Promise<void> {
  if (nextRunAt !== null)
    await ports
      .timers(user)
      .disarm(key, nextRunAt)
      .catch((error: unknown) => user.log('warn', 'timer.left', { key, ...errorFields(error) }));
}
