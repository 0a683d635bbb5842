import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { Fault } from '../../platform/fault.ts';
import { timeOrderedId } from '../../platform/ids.ts';
import { topicUnder } from '../../platform/record-policies.ts';
import { put, recordType, remove, type Stored, unchanged, type Write } from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { scrubStrings } from '../../text/forgotten.ts';
import { Trust } from '../workspace/labels.ts';
import { ownedBy } from '../workspace/owned-by.ts';

const MAX_GRANTS = 100;
/** A schedule's permissions are removed in the transaction that removes it, so they must fit in one. */
const MAX_FOR_A_SCHEDULE = 50;

const Arguments = z.record(z.string(), z.unknown());

export const argumentsOf = (input: unknown) => Arguments.catch({}).parse(input);

export const DailyLimit = z.number().int().min(1).max(100);

export const Terms = z.strictObject({
  /** The tool's name. A connector's tool is named `ID/TOOL`. */
  tool: z.string().min(1).max(200),
  /** Arguments that must be exactly these, such as the recipient. */
  fixed: Arguments,
  /** Arguments that may be anything. A call with any other is not covered. */
  free: z.array(z.string().max(100)).max(50).default([]),
  /** Every argument that is not fixed may be anything. */
  allFree: z.boolean().default(false),
  /** If set, the permission covers only the runs of this schedule. */
  scheduleId: z.string().max(64).nullable().default(null),
  /** If set, the permission covers this many calls in one of the owner's days. */
  dailyLimit: DailyLimit.nullable().default(null),
});
export type Terms = z.infer<typeof Terms>;

/** A standing permission. Only the owner makes one. */
export const Grant = z.object({
  ...Terms.shape,
  id: z.string(),
  agent: z.string(),
  createdAt: z.number(),
  /** The label of the arguments' names and values. They may be those of a tainted call. */
  trust: Trust.default('untrusted'),
  /** An open permission holds only while its schedule's text has this digest. */
  scheduleDigest: z.string().optional(),
  /** The recent calls that count towards `dailyLimit`. */
  uses: z.array(z.object({ operation: z.string(), at: z.number() })).default([]),
});
export type Grant = z.infer<typeof Grant>;

/** A permission that the owner has decided to give. */
export type Granted = Terms & Pick<Grant, 'trust' | 'scheduleDigest'>;

/** An open permission does not say where its calls go. It is only ever for one schedule, and has a daily limit. */
export function isOpen({ fixed, allFree }: Terms): boolean {
  return allFree || Object.keys(fixed).length === 0;
}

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

export function listGrants(user: UserScope, agent: string): Promise<Stored<Grant>[]> {
  return user.records.list(GrantRecord, { prefix: grantsOf(agent) });
}

const scopeOf = ({ tool, fixed, free, allFree, scheduleId }: Terms) => [
  [tool, scheduleId, fixed],
  allFree || free.toSorted(),
];
const haveSameScope = (one: Terms, other: Terms) => isDeepStrictEqual(scopeOf(one), scopeOf(other));

/** Giving a permission again replaces it and keeps its count, so two decisions never add up to a higher limit. */
export async function draftGrants(
  user: UserScope,
  agent: string,
  wanted: Granted[],
): Promise<{ grant: Grant; write: Write }[]> {
  if (wanted.some((terms) => isOpen(terms) && (terms.scheduleId === null || terms.dailyLimit === null)))
    throw new Fault(
      'invalid_request',
      'fixed: a standing permission must fix at least one argument, such as the recipient. To leave all free, give a scheduleId and a dailyLimit.',
    );

  const stored = await listGrants(user, agent);
  const distinct = wanted.filter((one, at) => wanted.findIndex((other) => haveSameScope(one, other)) === at);
  const added = distinct.filter((one) => !stored.some(({ value }) => haveSameScope(value, one)));
  assertRoom(added, stored);

  const createdAt = user.clock.now();
  return distinct.map((terms) => {
    const old = stored.find(({ value }) => haveSameScope(value, terms));
    const grant = { id: timeOrderedId(createdAt), agent, createdAt, uses: [], ...old?.value, ...terms };
    return { grant, write: put(GrantRecord, grantsOf(agent) + grant.id, grant, { expect: unchanged(old) }) };
  });
}

function assertRoom(added: Terms[], stored: Stored<Grant>[]): void {
  const all = [...stored.map(({ value }) => value), ...added];
  const isCrowded = ({ scheduleId }: Terms) =>
    scheduleId !== null && all.filter((one) => one.scheduleId === scheduleId).length > MAX_FOR_A_SCHEDULE;
  if ((added.length > 0 && all.length > MAX_GRANTS) || added.some(isCrowded))
    throw new Fault(
      'limit_reached',
      `An agent can have ${MAX_GRANTS} standing permissions, and a schedule ${MAX_FOR_A_SCHEDULE}. Revoke one first.`,
    );
}

/** The writes that end a schedule's permissions. */
export async function revokingFor(user: UserScope, agent: string, scheduleId: string): Promise<Write[]> {
  const own = (await listGrants(user, agent)).filter(({ value }) => value.scheduleId === scheduleId);
  return own.slice(0, MAX_FOR_A_SCHEDULE).map(({ key }) => remove(key));
}
