import { watchedTimes } from '../../support/cron-oracle.ts';

const MINUTE = 60_000;

/** How long faults may put an occurrence off, beyond an outage. */
export const GRACE_MS = 15 * MINUTE;

const known = new Map();

export function timesOf({ schedule: { kind, expr, at, everyMs }, createdAt }, zone, endedAt) {
  if (kind === 'at') return Date.parse(at) <= endedAt ? [Date.parse(at)] : [];
  if (kind === 'every')
    return Array.from({ length: (endedAt - createdAt) / everyMs }, (_, n) => createdAt + (n + 1) * everyMs);
  if (!known.has(expr + zone)) known.set(expr + zone, watchedTimes(expr, zone));
  return known.get(expr + zone).filter((time) => time > createdAt && time <= endedAt);
}

/** When the server could first do what fell due at this time. */
export const backAt = (time, outages) =>
  outages.reduce((up, { from, to }) => (from <= up + GRACE_MS && to > up ? to : up), time);

/** Each occurrence is delivered once and on time, or marked as missed with a cause. */
export function* checkSchedules(diary, { schedules, occurrences, inbox }, { endedAt, outages }) {
  const names = (list) => list.map(({ id, name }) => `${id} ${name}`).sort();
  if (names(schedules).join() !== names(diary.schedules).join())
    return yield 'the schedules are not those that were acknowledged';

  for (const schedule of diary.schedules.filter(({ watch }) => !watch)) {
    const { id, name, reminder, message } = schedule;
    const { lateMinutes } = schedules.find((one) => one.id === id);
    const times = timesOf(schedule, diary.settings.timezone, endedAt);
    const history = occurrences[id];
    let next = 0;
    for (const { scheduledAt, at, count, status, reason } of history) {
      const [due, came] = [Date.parse(scheduledAt), Date.parse(at)];
      if (due !== times[next]) yield `${name} has an occurrence out of turn, at ${scheduledAt}`;
      next += count;
      if (came < due || came > backAt(due, outages) + GRACE_MS)
        yield `${name} ran at ${at} for ${scheduledAt}`;
      if (status === 'missed' && (reason !== 'late' || came - due <= lateMinutes * MINUTE))
        yield `${name} missed ${scheduledAt} for no cause`;
      if (status === 'running' || status === 'cancelled') yield `${name} is ${status} for ${scheduledAt}`;
    }
    if (next !== times.length) yield `${name} accounts for ${next} of ${times.length} occurrences`;

    const having = (status) => history.filter((one) => one.status === status).length;
    const texts = inbox
      .map(({ text }) => text)
      .filter((text) => text === reminder || text.startsWith(`${message} `));
    // A run may speak and then fail.
    const least = having('delivered') + having('succeeded');
    if (texts.length < least || texts.length > least + having('failed'))
      yield `${name} was delivered ${texts.length} times for ${least} occurrences`;
    if (message && new Set(texts).size < texts.length) yield `${name} was delivered twice for one occurrence`;
  }
}
