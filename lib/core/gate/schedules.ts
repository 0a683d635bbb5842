import { Fault } from '../../platform/fault.ts';
import { derivedId } from '../../platform/ids.ts';
import type { Behaviour } from '../runs/behaviour.ts';
import type { AgentContext } from '../runs/contexts.ts';
import { extensionPoint } from '../runs/extension-point.ts';
import type { ToolContext } from '../runs/tool.ts';
import type { Trust } from '../workspace/labels.ts';
import type { Grant } from './grants.ts';
import type { WatchedCall } from './watched-read.ts';

/** What a standing permission needs to know of the schedule that it is for. */
export interface ScheduleFacts {
  id: string;
  name: string;
  text: string;
  watch?: WatchedCall;
  trust: Trust;
}

interface Scheduler {
  /** The name of the kind of run that a schedule starts. */
  kind: string;
  find(context: AgentContext, id: string): Promise<ScheduleFacts | undefined>;
  /** Finds the schedule that the owner means, or throws. */
  require(context: AgentContext, idOrName: string): Promise<ScheduleFacts>;
}

export const SCHEDULER = extensionPoint<Scheduler>();

export interface GrantContext extends AgentContext {
  features: Behaviour[];
}

export async function scheduleFacts(
  context: GrantContext,
  id: string | null | undefined,
): Promise<ScheduleFacts | undefined> {
  return id ? SCHEDULER.in(context.features)[0]?.find(context, id) : undefined;
}

export async function requireScheduleFacts(context: GrantContext, idOrName: string): Promise<ScheduleFacts> {
  const [scheduler] = SCHEDULER.in(context.features);
  if (!scheduler) throw new Fault('not_found', 'scheduleId: this server keeps no schedules.');
  return scheduler.require(context, idOrName);
}

export const digestOf = ({ id, text, watch }: ScheduleFacts) =>
  watch ? derivedId(id, text, watch.tool, JSON.stringify(watch.input)) : derivedId(id, text);

/** The owner left the arguments free for the work that the schedule then described, and for no other. */
export function isAsGranted({ scheduleDigest }: Grant, schedule: ScheduleFacts | undefined): boolean {
  return schedule?.trust === 'trusted' && digestOf(schedule) === scheduleDigest;
}

/**
 * The schedule whose own run this is. Work that the run hands on, to a sub-agent or a card, is done on words that
 * outside text may have chosen, so it does not count as the schedule's.
 */
export async function ownSchedule(context: ToolContext): Promise<ScheduleFacts | undefined> {
  const { origin, kind, features } = context;
  const isOwnRun = SCHEDULER.in(features).some((scheduler) => scheduler.kind === kind.name);
  return isOwnRun ? scheduleFacts(context, origin.schedule) : undefined;
}
