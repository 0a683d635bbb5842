import type { Stored } from '../../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../../platform/records.ts';
import { whenDue } from '../../platform/sweep.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { wordsFor } from '../accounts/profile.ts';
import { postNotice } from '../outbox/outbox.ts';
import { putChanged } from '../runs/changes.ts';
import { leastTrusted } from '../workspace/labels.ts';
import {
  APPROVAL_MS,
  type Approval,
  ApprovalRecord,
  close,
  isLive,
  openApprovals,
  putOpen,
} from './approvals.ts';
import { headlines } from './wording.ts';

export const expireApproval = whenDue(
  ApprovalRecord,
  async (user, due) => {
    if (isLive(due.value)) return expireGroup(user, due.value);
    await user.records.commit([...close(due, {}), putChanged(user, due.value.origin.replyTo.agent)]);
  },
  {
    async onSetback(user, open, { now }) {
      const expiresAt = Math.min(open.value.expiresAt, now + APPROVAL_MS);
      await user.records.commit([putOpen({ ...open.value, expiresAt }, open)]);
    },
  },
);

/** The calls of a group expire together, so that the owner is told once. They stay open until the model is told too. */
function expireGroup(user: UserScope, { origin, groupId, status }: Approval): Promise<void> {
  return untilUncontended(async () => {
    const [open, words] = await Promise.all([openApprovals(user, origin.replyTo.agent), wordsFor(user)]);
    const now = user.clock.now();
    const group = open.filter(({ value }) => value.groupId === groupId && value.status === status);
    if (!group.some(({ value }) => value.expiresAt <= now)) return undefined;

    const calls = group.map(({ value }) => value);
    const code = status === 'pending' ? 'approval_expired' : 'approved_call_expired';
    const count = calls.length;
    const message = words.say(`notice.${code}`, {
      count,
      calls: headlines(
        calls.map((call) => ({ ...call, status: 'expired' })),
        words,
      ),
    });
    // A client that words its own notice finds the calls by their group.
    const notice = { code, message, params: { groupId, count } };
    const trust = leastTrusted(calls.map((call) => call.trust));
    const expiring = (one: Stored<Approval>) =>
      putOpen({ ...one.value, status: 'expired', question: null, expiresAt: now }, one);
    const writes = [...group.map(expiring), postNotice(user, { ...origin.replyTo, trust }, notice)];
    return (await user.records.commit(writes)).ok ? undefined : CONTENDED;
  });
}
