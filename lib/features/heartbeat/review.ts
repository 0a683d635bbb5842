import { postNotice } from '../../core/outbox/outbox.ts';
import type { JobContext } from '../../core/runs/job.ts';
import { MAIN_SESSION } from '../../core/runs/sessions.ts';
import { MINUTE } from '../../platform/clock.ts';
import type { Write } from '../../platform/record-type.ts';
import { type Checklist, nextReading, unreadLines } from './checklist.ts';
import { noticesFor } from './notices.ts';
import { type Allowed, allowedAt, type Rate, rateOf } from './rate.ts';
import { callReader } from './readings.ts';
import type { Heartbeat } from './state.ts';
import { settleDoubts } from './ticks.ts';

/** Prose waits this long for a reading that is at hand, so that no beat is paid for on a guess. */
const MAX_WAIT_MS = 10 * MINUTE;

export interface Review {
  state: Heartbeat;
  rate: Rate;
  allowed: Allowed;
  writes: Write[];
  /** When the file next needs a look, whether or not a beat is due. */
  lookAt: number | undefined;
}

/** The part of a look that is about the reading: it calls the reader, applies the limit, and tells the owner. */
export async function reviewChecklist(
  { user, agent, workspace }: JobContext,
  given: Checklist,
): Promise<Review> {
  const now = user.clock.now();
  const { inDoubt, reopened } = await settleDoubts(workspace, given);
  const checklist = { ...given, state: { ...given.state, ticksInDoubt: inDoubt } };
  const { items, profile, readings, state } = checklist;
  const rate = rateOf(items, state, now, profile.timezone);
  const next = nextReading(checklist, rate, now);
  const allowed = allowedAt(rate, state, readings.calls, now);

  if (next.isAtHand) {
    const waitingSince = Math.min(state.waitingSince ?? now, now);
    const until = waitingSince + MAX_WAIT_MS;
    return {
      state: { ...state, waitingSince },
      rate,
      allowed: { ...allowed, kept: Math.max(allowed.kept, until), paced: Math.max(allowed.paced, until) },
      writes: next.sections.length > 0 ? [callReader(user, agent)] : [],
      lookAt: now + MAX_WAIT_MS,
    };
  }

  const { notices, told } = state.enabled
    ? noticesFor(checklist, rate, next.at, now)
    : { notices: [], told: state.told };
  // A confirmation shrinks with its plan, so that it cannot cover a later one.
  const confirmedBeats =
    unreadLines(checklist).length > 0 ? state.confirmedBeats : Math.min(state.confirmedBeats, rate.wanted);
  return {
    state: { ...state, told, confirmedBeats, waitingSince: null },
    ...{ rate, allowed },
    writes: notices.map((notice) =>
      postNotice(user, { agent, session: MAIN_SESSION, trust: 'trusted' }, notice),
    ),
    lookAt: reopened.length > 0 ? now : next.at,
  };
}
