import type { Agent } from '../accounts/agents.ts';
import { mayUse } from '../accounts/rights.ts';
import type { Model, ToolDefinition } from '../model/model.ts';
import { Workspace } from '../workspace/workspace.ts';
import type { Feature, Gate, Meter, RunContext } from './feature.ts';
import { trustOf } from './journal.ts';
import { CHAT, kindOf, type RunKind } from './kinds.ts';
import type { Lease } from './lease.ts';
import type { Settings } from './settings.ts';
import type { Tool } from './tool.ts';

/** All that the loop is given. It is the same for every user. */
export interface Runtime {
  meter: Meter;
  gate: Gate;
  features: Feature[];
  kinds: RunKind[];
  tools: Map<string, Tool>;
  toolDefinitions: ToolDefinition[];
  settings: Settings;
}

/** What a step works with. Its tools and settings are those of the session's kind. */
export interface Work extends Runtime {
  /** From now on, every read goes to storage. */
  endReadAhead?(): void;
  kind: RunKind;
  model: Model;
  /** Of every kind of run. A call that the owner approved may come from another. */
  allTools: Map<string, Tool>;
  lease: Lease;
  /** Aborts when the worker must stop or has lost its lease. */
  signal: AbortSignal;
}

export function isOffered(tool: Tool, kind: RunKind, agent: Agent, settings: Settings): boolean {
  const suitsKind = kind.offers?.(tool) ?? (!tool.chatOnly || !kind.background);
  return suitsKind && mayUse(agent, tool.name) && (tool.available?.(settings) ?? true);
}

export function workOn(runtime: Runtime, lease: Lease, agent: Agent, signal: AbortSignal): Work {
  const kind = runtime.kinds.find(({ name }) => name === kindOf(lease.ref.session)) ?? CHAT;
  const tools = new Map(
    [...runtime.tools].filter(([, tool]) => isOffered(tool, kind, agent, runtime.settings)),
  );
  const model = runtime.meter({
    user: lease.user,
    agent: agent.id,
    kind: kind.name,
    background: kind.background,
  });
  const toolDefinitions = runtime.toolDefinitions.filter(({ name }) => tools.has(name));
  const settings = kind.settings?.(runtime.settings) ?? runtime.settings;
  return {
    ...runtime,
    kind,
    model,
    allTools: runtime.tools,
    tools,
    toolDefinitions,
    settings,
    lease,
    signal,
  };
}

export function runContext(
  { lease, settings, model, features, kind, signal }: Work,
  runId: string,
  given = lease.head.turn?.errand,
): RunContext {
  const { user, ref, journal } = lease;
  const workspace = new Workspace(user, ref.agent);
  const errand = given ?? { replyTo: ref, purse: runId, agents: [ref.agent] };
  const shared = { user, workspace, settings, model, features, kind, signal };
  return { ...ref, ...shared, errand, runId, journal, trust: trustOf(journal) };
}
