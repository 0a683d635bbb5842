import type { Stored, Write } from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { wakeAgent } from '../runs/background.ts';
import { putChanged } from '../runs/changes.ts';
import { APPROVAL_MS, type Approval, close, putOpen } from './approvals.ts';
import approvedText from './prompts/approved.md';

/** The writes that carry a decision on the calls of one group to where they were made. */
export async function deciding(
  user: UserScope,
  calls: Stored<Approval>[],
  status: 'approved' | 'denied',
): Promise<Write[]> {
  return calls.flatMap((open) => {
    const { origin, place, trust, awaited } = open.value;
    const decided = { ...open.value, status, expiresAt: user.clock.now() + APPROVAL_MS };
    if (awaited) return [putOpen(decided, open), putChanged(user, origin.replyTo.agent)];
    if (status === 'denied') return close(open, { status });

    const { agent, session, writes } = wakeAgent(user, {
      ...origin,
      agent: place.agent,
      text: `${approvedText}\nThe request that it came from:\n${open.value.request}`,
      trust,
    });
    return [putOpen({ ...decided, place: { agent, session } }, open), ...writes];
  });
}
