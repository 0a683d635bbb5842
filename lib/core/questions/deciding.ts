import type { Stored, Write } from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { putChanged } from '../runs/changes.ts';
import { resumeSession } from '../runs/resume.ts';
import { APPROVAL_MS, type Approval, putOpen } from './approvals.ts';

/**
 * The writes that carry a decision on the calls of one group to the session that made them. A denial wakes only a
 * session that is waiting for it. Any other learns of it with its next message.
 */
export async function deciding(
  user: UserScope,
  calls: Stored<Approval>[],
  status: 'approved' | 'denied',
): Promise<Write[]> {
  const [first] = calls;
  if (!first) return [];
  const { origin, place, awaited } = first.value;
  const expiresAt = user.clock.now() + APPROVAL_MS;
  const decided = calls.map((open) => putOpen({ ...open.value, status, question: null, expiresAt }, open));
  if (awaited) return [...decided, putChanged(user, origin.replyTo.agent)];
  return status === 'approved' ? [...decided, ...(await resumeSession(user, place, origin))] : decided;
}
