import { z } from 'zod';
import { Fault } from '../../platform/fault.ts';
import { BOOKKEEPING } from '../../platform/record-policies.ts';
import { check, put, recordType, type Stored, unchanged, type Write } from '../../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../../platform/records.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { seedWorkspace } from '../workspace/templates.ts';
import { Workspace } from '../workspace/workspace.ts';
import { enrol } from './directory.ts';
import { keepPlan } from './plans.ts';
import { Level, ToolPolicy, toolPolicyOf } from './rights.ts';

export const MAIN_AGENT = 'main';
const MAX_AGENTS = 100;

/** An id is also a folder's name, on disks that may ignore letter case. */
export const AgentId = z
  .string()
  .regex(/^[a-z0-9][a-z0-9_-]{0,63}$/, 'must be 1 to 64 lower-case letters, digits, "-" or "_"');

export const Agent = z.object({
  id: AgentId,
  name: z.string(),
  createdAt: z.number(),
  /** The agent's data is being erased. This record is removed last, and reserves the id until then. */
  deleting: z.boolean(),
  /** The id of the tombstone that is being carried out. */
  forgetting: z.string().nullable(),
  /** A value that is new when the agent is made and after each forget, so that no cache outlives either. */
  generation: z.string(),
  /** The parts of features that the owner has switched on or off, by name. */
  switches: z.record(z.string(), z.boolean()),
  tools: ToolPolicy.optional(),
  /** The trust level of each capability that is not at its default. */
  levels: z.record(z.string(), Level).optional(),
});
export type Agent = z.infer<typeof Agent>;

export const AGENTS = 'agent/';

export const AgentRecord = recordType('agent', Agent, {
  forget: 'no-words',
  restore: 'put-back',
  export: 'elsewhere',
  changes: { topic: 'agents', ofUser: [{ prefix: AGENTS }] },
});

export const agentKey = (id: string) => AGENTS + id;

/** This record exists while the user's account is being erased. */
export const ClosingRecord = recordType('closing', z.null(), BOOKKEEPING);
export const CLOSING_KEY = 'closing';

/** While an agent is held, no turn or background job may touch its data. Messages wait. */
export function isHeld({ deleting, forgetting }: Agent): boolean {
  return deleting || forgetting !== null;
}

/** The agent, or a `not_found` fault. `main` is made on first use. */
export async function requireAgent(user: UserScope, id: string): Promise<Stored<Agent>> {
  const agent = (await findAgent(user, id)) ?? (id === MAIN_AGENT ? await createMain(user) : undefined);
  if (!agent || agent.value.deleting) throw new Fault('not_found', `There is no agent "${id}".`);
  return agent;
}

/** The condition for a write that must not cross a forget or a deletion. */
export async function whileFree(user: UserScope, id: string): Promise<Write> {
  const agent = await requireAgent(user, id);
  if (isHeld(agent.value))
    throw new Fault('forgetting', 'Something is being forgotten. Try again in a moment.');
  return check(agent.key, unchanged(agent));
}

export function findAgent(user: UserScope, id: string): Promise<Stored<Agent> | undefined> {
  return user.records.get(AgentRecord, agentKey(id));
}

/** Unlike `listAgents`, this makes no main agent for a user who has none. */
export async function agentIdsOf(user: UserScope): Promise<string[]> {
  return (await user.records.keys({ prefix: AGENTS })).map((key) => key.slice(AGENTS.length));
}

export async function listAgents(user: UserScope): Promise<Agent[]> {
  const list = () => user.records.list(AgentRecord, { prefix: AGENTS });
  let agents = await list();
  if (!agents.some(({ value }) => value.id === MAIN_AGENT)) {
    await createMain(user);
    agents = await list();
  }
  return agents.map(({ value }) => value).filter(({ deleting }) => !deleting);
}

export async function createAgent(user: UserScope, id: string, name = id): Promise<Agent> {
  if ((await listAgents(user)).length >= MAX_AGENTS) {
    throw new Fault('limit_reached', `A user can have ${MAX_AGENTS} agents. Delete one first.`);
  }
  const created = (await findAgent(user, id)) ? undefined : await create(user, id, name);
  if (!created) throw new Fault('already_exists', `The agent "${id}" exists already.`);
  return created.value;
}

export function updateAgent(
  user: UserScope,
  id: string,
  changes: Partial<Pick<Agent, 'name' | 'switches' | 'levels'>> & { tools?: Partial<ToolPolicy> },
): Promise<Agent> {
  return untilUncontended(async () => {
    const stored = await requireAgent(user, id);
    const agent = {
      ...stored.value,
      name: changes.name ?? stored.value.name,
      switches: { ...stored.value.switches, ...changes.switches },
      tools: { ...toolPolicyOf(stored.value), ...changes.tools },
      levels: { ...stored.value.levels, ...changes.levels },
    };
    const result = await user.records.commit([
      put(AgentRecord, stored.key, agent, { expect: unchanged(stored) }),
    ]);
    return result.ok ? agent : CONTENDED;
  });
}

async function createMain(user: UserScope): Promise<Stored<Agent> | undefined> {
  return (await create(user, MAIN_AGENT, MAIN_AGENT)) ?? findAgent(user, MAIN_AGENT);
}

/** The files come first, so an agent that has a record has its workspace. */
async function create(user: UserScope, id: string, name: string): Promise<Stored<Agent> | undefined> {
  if (await user.records.get(ClosingRecord, CLOSING_KEY))
    throw new Fault('forgetting', 'This account is being deleted. Try again in a moment.');
  // What the main agent is forgetting must not be copied.
  const main = id === MAIN_AGENT ? undefined : await findAgent(user, MAIN_AGENT);
  const mainWorkspace = main && !isHeld(main.value) ? new Workspace(user, MAIN_AGENT) : undefined;
  await Promise.all([
    seedWorkspace(new Workspace(user, id), mainWorkspace),
    ...(id === MAIN_AGENT ? [enrol(user), keepPlan(user)] : []),
  ]);

  const key = agentKey(id);
  const value = {
    id,
    name,
    createdAt: user.clock.now(),
    deleting: false,
    forgetting: null,
    generation: user.newId(),
    switches: {},
  };
  const result = await user.records.commit([put(AgentRecord, key, value, { expect: 'absent' })]);
  return result.ok ? { key, value, version: result.version } : undefined;
}

/** A feature's switches for an agent. Each is on unless the owner has switched it off. */
export function readSwitches(
  agent: Agent | undefined,
  feature: string,
  names: readonly string[],
): Record<string, boolean> {
  return Object.fromEntries(names.map((name) => [name, agent?.switches[`${feature}.${name}`] ?? true]));
}

/** A feature's switches as the agent's record holds them. */
export function toStoredSwitches(feature: string, switches: Record<string, boolean>): Agent['switches'] {
  return Object.fromEntries(Object.entries(switches).map(([name, on]) => [`${feature}.${name}`, on]));
}
