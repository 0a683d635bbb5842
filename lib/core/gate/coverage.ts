import { isDeepStrictEqual } from 'node:util';
import { DAY } from '../../platform/clock.ts';
import { put, type Stored, unchanged, type Write } from '../../platform/record-type.ts';
import { localTime } from '../accounts/local-time.ts';
import { readProfile } from '../accounts/profile.ts';
import { close, openApprovals } from '../questions/approvals.ts';
import { isSameCall } from '../questions/repeats.ts';
import type { CheckedCall, Need, ToolContext } from '../runs/tool.ts';
import { argumentsOf, type Grant, GrantRecord, isOpen, listGrants } from './grants.ts';
import { isAsGranted, ownSchedule } from './schedules.ts';

/** Uses are kept for this long, so that a change of time zone cannot start the day's count again. */
const USES_KEPT_MS = 2 * DAY;

/** What the standing permissions say of a call. `writes` count it, and are committed before it has any effect. */
export type Coverage =
  | { kind: 'none' }
  | { kind: 'covered'; writes: Write[] }
  | { kind: 'used-up'; limit: number }
  | { kind: 'rewritten' };

export const NOT_COVERED: Coverage = { kind: 'none' };

/** The call that is really made, where the tool only passes it on. */
export function realCall(call: CheckedCall, needs: Need[]): { tool: string; input: unknown } {
  return needs[0]?.inner ?? { tool: call.tool.name, input: call.input };
}

const MADE_UNASKED = 'The same call was made under a standing permission.';

/** A covered call takes the place of an identical one that waits for the owner, who could otherwise have it made twice. */
export async function coverageOf(call: CheckedCall, needs: Need[], context: ToolContext): Promise<Coverage> {
  const coverage = await byGrants(call, needs, context);
  if (coverage.kind !== 'covered' || call.needs) return coverage;

  const open = await openApprovals(context.user, context.origin.replyTo.agent);
  const same = open.find(({ value }) => isSameCall(value, call, context.agent));
  if (!same) return coverage;
  // A decision that has been given stands, and a session that waits for one must get it.
  if (same.value.status !== 'pending' || same.value.awaited) return NOT_COVERED;
  const closing = close(same, { status: 'approved', result: MADE_UNASKED });
  return { kind: 'covered', writes: [...coverage.writes, ...closing] };
}

async function byGrants(call: CheckedCall, needs: Need[], context: ToolContext): Promise<Coverage> {
  const { user, agent, origin } = context;
  if (isHandedOver(context)) return NOT_COVERED;

  const { tool, input } = realCall(call, needs);
  const matching = (await listGrants(user, agent)).filter(
    ({ value }) =>
      value.tool === tool &&
      (value.scheduleId === null || value.scheduleId === origin.schedule) &&
      coversArguments(value, argumentsOf(input)),
  );
  if (matching.some(({ value }) => value.dailyLimit === null)) return { kind: 'covered', writes: [] };
  if (matching.length === 0 || !isCountable(call, needs)) return NOT_COVERED;

  const schedule = await ownSchedule(context);
  const holding = matching.filter(({ value }) => !isOpen(value) || isAsGranted(value, schedule));
  if (holding.length > 0) return counted(holding, context);
  return schedule ? { kind: 'rewritten' } : NOT_COVERED;
}

/** One agent's permission is not for work that another has handed to it. */
export function isHandedOver({ agent, origin }: Pick<ToolContext, 'agent' | 'origin'>): boolean {
  return origin.agents.some((id) => id !== agent);
}

function coversArguments({ fixed, free, allFree }: Grant, given: Record<string, unknown>): boolean {
  return (
    Object.entries(fixed).every(([name, value]) => isDeepStrictEqual(given[name], value)) &&
    (allFree || Object.keys(given).every((name) => Object.hasOwn(fixed, name) || free.includes(name)))
  );
}

/**
 * A permission with a limit covers only a call that makes one request to the outside. It never covers a change to what
 * the agent obeys, a deletion, or the requests of a program that is under way.
 */
export function isCountable(call: CheckedCall, needs: Need[]): boolean {
  return call.needs === undefined && needs.every(({ act }) => act === 'send' || act === 'fetch');
}

/** Whether a tool's calls can be counted, as far as its name shows. */
export const takesLimit = (tool: string) => tool.includes('/') || tool === 'web_fetch';

async function counted(grants: Stored<Grant>[], { user, operation }: ToolContext): Promise<Coverage> {
  // A call that is made again after a crash has been counted already.
  if (grants.some(({ value }) => value.uses.some((use) => use.operation === operation)))
    return { kind: 'covered', writes: [] };

  const [{ timezone }, now] = [await readProfile(user), user.clock.now()];
  const stored = grants.find(({ value }) => usesToday(value, now, timezone) < (value.dailyLimit ?? 0));
  if (!stored) {
    const limit = grants.reduce((sum, { value }) => sum + (value.dailyLimit ?? 0), 0);
    return { kind: 'used-up', limit };
  }

  const recent = stored.value.uses.filter(({ at }) => Math.abs(now - at) < USES_KEPT_MS);
  const grant = { ...stored.value, uses: [...recent, { operation, at: now }] };
  return { kind: 'covered', writes: [put(GrantRecord, stored.key, grant, { expect: unchanged(stored) })] };
}

export function usesToday({ uses }: Grant, now: number, timezone: string): number {
  const today = localTime(now, timezone).date;
  return uses.filter(({ at }) => localTime(at, timezone).date === today).length;
}
