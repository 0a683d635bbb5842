import { Fault } from '../../platform/fault.ts';
import type { Stored } from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { listAgents } from '../accounts/agents.ts';
import { type Approval, ApprovalRecord, closedOf, openApprovals, openOf } from './approvals.ts';

/** A group's closed calls are looked for among this many of each agent's newest. */
const CLOSED_SEARCHED = 200;

// An approval only ever moves from open to closed, so it is looked for in that order.

export async function requireApproval(user: UserScope, id: string): Promise<Stored<Approval>> {
  const agents = await listAgents(user);
  for (const prefixOf of [openOf, closedOf]) {
    const found = await Promise.all(
      agents.map((agent) => user.records.get(ApprovalRecord, prefixOf(agent.id) + id)),
    );
    const approval = found.find((one) => one !== undefined);
    if (approval) return approval;
  }
  throw new Fault('not_found', `There is no approval "${id}".`);
}

/** Returns the calls of a group, oldest first. */
export async function requireGroup(user: UserScope, groupId: string): Promise<Stored<Approval>[]> {
  const agents = await listAgents(user);
  const open = await Promise.all(agents.map(({ id }) => openApprovals(user, id)));
  const closed = await Promise.all(agents.map(({ id }) => newestClosed(user, id, CLOSED_SEARCHED)));
  const members = [...open, ...closed].flat().filter(({ value }) => value.groupId === groupId);
  if (members.length === 0) throw new Fault('not_found', `There is no group of approvals "${groupId}".`);
  const latest = new Map(members.map((one) => [one.value.id, one]));
  return [...latest.values()].sort((a, b) => (a.value.id < b.value.id ? -1 : 1));
}

export function newestClosed(user: UserScope, agent: string, limit: number): Promise<Stored<Approval>[]> {
  return user.records.list(ApprovalRecord, { prefix: closedOf(agent), reverse: true, limit });
}
