import { z } from 'zod';
import { Fault } from '../../platform/fault.ts';
import type { Stored } from '../../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../../platform/records.ts';
import { MAX_TRANSACTION_WRITES } from '../../platform/table.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { whileFree } from '../accounts/agents.ts';
import { type Approval, statusAt } from '../questions/approvals.ts';
import { deciding } from '../questions/deciding.ts';
import { requireApproval, requireGroup } from '../questions/find-approvals.ts';
import { noteDecision } from '../questions/track-record.ts';
import { Always, granting } from './offers.ts';

export const Decision = z.strictObject({
  decision: z.enum(['approve', 'deny']),
  always: Always.optional().describe('Also allow such calls from now on'),
});
export type Decision = z.infer<typeof Decision>;

export const GroupDecision = Decision.extend({
  only: z
    .array(z.string().max(64))
    .min(1)
    .max(100)
    .optional()
    .describe('The ids of the calls that were shown. A turn that is under way may have held more since'),
});

export async function decideApproval(user: UserScope, id: string, decision: Decision): Promise<Approval> {
  await decideAll(user, async () => [await requireApproval(user, id)], decision);
  return (await requireApproval(user, id)).value;
}

/** Decides the group's pending calls together, and returns all of its calls, oldest first. */
export async function decideGroup(
  user: UserScope,
  groupId: string,
  { only, ...decision }: z.infer<typeof GroupDecision>,
): Promise<Approval[]> {
  const find = async () => {
    const calls = (await requireGroup(user, groupId)).filter(({ value }) => only?.includes(value.id) ?? true);
    if (calls.length === 0) throw new Fault('not_found', 'only: the group has none of these calls.');
    return calls;
  };
  await decideAll(user, find, decision);
  return (await requireGroup(user, groupId)).map(({ value }) => value);
}

/** Giving the same decision again changes nothing. */
function decideAll(
  user: UserScope,
  find: () => Promise<Stored<Approval>[]>,
  { decision, always }: Decision,
): Promise<void> {
  const status = decision === 'approve' ? 'approved' : 'denied';
  return untilUncontended(async () => {
    const found = await find();
    const statuses = found.map(({ value }) => statusAt(value, user.clock.now()));
    const pending = found.filter((_, index) => statuses[index] === 'pending');
    const [first] = pending;
    if (!first && statuses.includes(status)) return undefined;
    if (!first) throw new Fault('already_decided', `This approval is ${statuses[0]} already.`);

    const approvals = pending.map(({ value }) => value);
    // Deciding several calls together counts once towards the next level.
    const counted = approvals.find(({ confirms }) => confirms !== undefined) ?? first.value;
    const writes = [
      await whileFree(user, first.value.origin.replyTo.agent),
      ...(await deciding(user, pending, status)),
      ...(await noteDecision(user, counted, status === 'approved')),
      ...(status === 'approved' && always ? await granting(user, approvals, always) : []),
    ];
    // The decision always fits in one transaction. The last permissions of a very large group follow it.
    if (!(await user.records.commit(writes.slice(0, MAX_TRANSACTION_WRITES))).ok) return CONTENDED;
    if (writes.length > MAX_TRANSACTION_WRITES)
      await user.records.commit(writes.slice(MAX_TRANSACTION_WRITES));
    return undefined;
  });
}
