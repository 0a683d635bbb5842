import { post } from '../../core/outbox/outbox.ts';
import { MAIN_SESSION } from '../../core/runs/sessions.ts';
import { HOUR } from '../../platform/clock.ts';
import type { Write } from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import type { Worded } from '../tasks/index.ts';

/** A brief that is later than this is skipped: the morning is over, and the next brief has all that still holds. */
export const LATE_MS = 4 * HOUR;

/** The owner chose the hour, so quiet hours do not hold a brief. */
export function postBrief(
  user: UserScope,
  agent: string,
  brief: Worded & { runId?: string },
  links?: Iterable<string>,
): Write {
  return post(user, { agent, session: MAIN_SESSION, kind: 'brief', ...brief, wanted: true }, links);
}
