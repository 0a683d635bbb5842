import { z } from 'zod';
import { MINUTE } from '../../platform/clock.ts';
import { timeOrderedId } from '../../platform/ids.ts';
import { NO_AGENT } from '../../platform/platform.ts';
import { BOOKKEEPING } from '../../platform/record-policies.ts';
import { put, recordType, type Write } from '../../platform/record-type.ts';
import { ports, type UserScope } from '../../platform/user-scope.ts';

/** A day's usage is announced at most this often. */
const USAGE_EVERY_MS = 5 * MINUTE;

/** An event on its way to the operator's backend. It holds no words, and outlives the account that it is about. */
export const Announcement = z.object({
  id: z.string(),
  type: z.enum(['usage.updated', 'delivery.updated', 'agent.deleted', 'user.deleted']),
  at: z.number(),
  data: z.record(z.string(), z.unknown()),
  failures: z.number(),
});
export type Announcement = z.infer<typeof Announcement>;

export const AnnouncementRecord = {
  ...recordType('announcement', Announcement, { ...BOOKKEEPING, restore: 'leave' }),
  lane: 'announcement',
};

export const ANNOUNCEMENTS = 'announcement/';

/** The writes that announce an event, to commit with the change that it tells of. There are none without a backend. */
export function announce(user: UserScope, type: Announcement['type'], data: Announcement['data']): Write[] {
  if (!ports.backend(user)) return [];
  const at = user.clock.now();
  const key = ANNOUNCEMENTS + timeOrderedId(at);
  const ring = { agent: NO_AGENT, key, lane: AnnouncementRecord.lane };
  return [
    put(
      AnnouncementRecord,
      key,
      { id: user.newId(), type, at, data, failures: 0 },
      { dueAt: at + MINUTE, ring },
    ),
  ];
}

/** Each booking replaces the day's one announcement. Its figures are read when it is sent. */
export function announceUsage(user: UserScope, date: string): Write[] {
  if (!ports.backend(user)) return [];
  const at = user.clock.now();
  const value = { id: user.newId(), type: 'usage.updated' as const, at, data: { date }, failures: 0 };
  const dueAt = (Math.floor(at / USAGE_EVERY_MS) + 1) * USAGE_EVERY_MS;
  return [put(AnnouncementRecord, `${ANNOUNCEMENTS}usage/${date}`, value, { dueAt })];
}
