import { type Announcement, AnnouncementRecord } from '../../core/accounts/announcements.ts';
import { defineUserJob } from '../../core/runs/job.ts';
import { HOUR, iso, MINUTE } from '../../platform/clock.ts';
import { errorFields } from '../../platform/log.ts';
import { put, remove, unchanged } from '../../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../../platform/records.ts';
import { ports, type UserScope } from '../../platform/user-scope.ts';
import { totalsOn } from './usage.ts';

/** An event is given up after the last of these retries, which is three days after it happened. */
const RETRY_DELAYS_MS = [
  MINUTE,
  5 * MINUTE,
  30 * MINUTE,
  2 * HOUR,
  5 * HOUR,
  10 * HOUR,
  14 * HOUR,
  20 * HOUR,
  24 * HOUR,
];

export const sendJob = defineUserJob(AnnouncementRecord, async (user, { key, value }, signal) => {
  const { id, type, at, data, failures } = await withFigures(user, value);
  const body = JSON.stringify({ type, timestamp: iso(at), data: { user: user.id, ...data } });
  const answer = await ports
    .backend(user)
    ?.post(`msg_${id}`, body, signal)
    .then((status) => (status >= 200 && status < 300 ? undefined : { status }), errorFields);
  if (answer && signal.aborted) return;

  const delay = answer && RETRY_DELAYS_MS[failures];
  if (answer) user.log(delay ? 'warn' : 'error', 'webhook.failed', { id, type, failures, ...answer });
  // The sweep changes a record's version, and a new booking its id. Only the second is a new event.
  await untilUncontended(async () => {
    const now = await user.records.get(AnnouncementRecord, key);
    if (now?.value.id !== id) return true;
    const again = { id, type, at, data, failures: failures + 1 };
    const write = delay
      ? put(AnnouncementRecord, key, again, { expect: unchanged(now), dueAt: user.clock.now() + delay })
      : remove(key, unchanged(now));
    return (await user.records.commit([write])).ok || CONTENDED;
  });
});

/** Adds a day's totals to its announcement, unless it has them. */
async function withFigures(user: UserScope, announcement: Announcement): Promise<Announcement> {
  const { type, data } = announcement;
  if (type !== 'usage.updated' || 'costUsd' in data) return announcement;
  return { ...announcement, data: { ...data, ...(await totalsOn(user, String(data.date))) } };
}
