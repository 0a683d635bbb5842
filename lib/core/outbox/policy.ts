import { nextLocalTime } from '../accounts/local-time.ts';
import { type Profile, quietUntil } from '../accounts/profile.ts';
import type { HeldMessage, OutboxMessage } from './outbox.ts';

/** The daily cap is on what a model chose to say. What the owner asked for, or must answer, is outside it. */
export function isCapped({ kind }: Pick<OutboxMessage, 'kind'>): boolean {
  return kind === 'message' || kind === 'followup';
}

/** Why a message may not be delivered now, and until when. */
export function holdOn(
  message: OutboxMessage,
  profile: Profile,
  sentToday: number,
  now: number,
): { why: HeldMessage['why']; until: number } | undefined {
  if (message.wanted) return undefined;
  if (isCapped(message) && sentToday >= profile.maxMessagesPerDay) {
    const midnight = nextLocalTime(now, profile.timezone, '00:00');
    return {
      why: 'daily_cap',
      until: quietUntil(midnight, profile) ?? nextLocalTime(midnight, profile.timezone, '08:00'),
    };
  }

  const until = quietUntil(now, profile);
  return until === undefined ? undefined : { why: 'quiet_hours', until };
}
