import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { Fault } from '../../platform/fault.ts';
import { timeOrderedId } from '../../platform/ids.ts';
import { topicUnder } from '../../platform/record-policies.ts';
import { put, recordType, type Write } from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { scrubStrings } from '../../text/forgotten.ts';
import type { Approval } from '../questions/approvals.ts';
import type { ToolContext } from '../runs/tool.ts';
import { ownedBy } from '../workspace/owned-by.ts';

const MAX_GRANTS = 100;

const Arguments = z.record(z.string(), z.unknown());

export const Terms = z.strictObject({
  /** The tool's name. A connector's tool is named `ID/TOOL`. */
  tool: z.string().min(1).max(200),
  /** Arguments that must be exactly these, such as the recipient. */
  fixed: Arguments,
  /** Arguments that may be anything. A call with any other is not covered. */
  free: z.array(z.string().max(100)).max(50).default([]),
  /** If set, the permission covers only the runs of this schedule. */
  scheduleId: z.string().max(64).nullable().default(null),
});
export type Terms = z.infer<typeof Terms>;

/** A standing permission. Only the owner makes one. */
export const Grant = z.object({ ...Terms.shape, id: z.string(), agent: z.string(), createdAt: z.number() });
export type Grant = z.infer<typeof Grant>;

export const grantsOf = (agent: string) => `${ownedBy(agent)}grant/`;

export const GrantRecord = recordType('grant', Grant, {
  forget: {
    kind: 'permission',
    prefix: grantsOf,
    identify: ({ id, tool }) => ({ where: id, title: tool }),
    scrub: (grant, scrub) =>
      JSON.stringify(scrubStrings(grant.fixed, scrub)) === JSON.stringify(grant.fixed) ? grant : undefined,
  },
  restore: 'put-back',
  export: 'none',
  changes: topicUnder('rights', grantsOf),
});

export async function draftGrant(
  user: UserScope,
  agent: string,
  terms: Terms,
): Promise<{ grant: Grant; write: Write }> {
  if (Object.keys(terms.fixed).length === 0)
    throw new Fault(
      'invalid_request',
      'fixed: a standing permission must fix at least one argument, such as the recipient.',
    );
  if ((await user.records.list(GrantRecord, { prefix: grantsOf(agent) })).length >= MAX_GRANTS)
    throw new Fault(
      'limit_reached',
      `An agent can have ${MAX_GRANTS} standing permissions. Revoke one first.`,
    );

  const createdAt = user.clock.now();
  const grant = { ...terms, id: timeOrderedId(createdAt), agent, createdAt };
  return { grant, write: put(GrantRecord, grantsOf(agent) + grant.id, grant) };
}

/** Terms that cover the same call again, with these arguments free, and from the same schedule if it came from one. */
export function termsLike(approval: Approval, free: string[]): Terms {
  const { tool, input } = approval.inner ?? approval;
  const fixed = Object.entries(Arguments.catch({}).parse(input)).filter(([name]) => !free.includes(name));
  return { tool, fixed: Object.fromEntries(fixed), free, scheduleId: approval.origin.schedule ?? null };
}

export async function isGranted(
  { tool, input }: { tool: string; input: unknown },
  { user, agent, origin }: ToolContext,
): Promise<boolean> {
  // One agent's permission is not for work that another has handed to it.
  if (origin.agents.some((id) => id !== agent)) return false;

  const given = Arguments.catch({}).parse(input);
  const grants = await user.records.list(GrantRecord, { prefix: grantsOf(agent) });
  return grants.some(
    ({ value: { fixed, free, scheduleId, tool: granted } }) =>
      granted === tool &&
      (scheduleId === null || scheduleId === origin.schedule) &&
      Object.entries(fixed).every(([name, value]) => isDeepStrictEqual(given[name], value)) &&
      Object.keys(given).every((name) => Object.hasOwn(fixed, name) || free.includes(name)),
  );
}
