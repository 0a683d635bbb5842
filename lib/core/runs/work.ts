import type { ToolDefinition } from '../../model/model.ts';
import { toolDefinition } from '../../model/tool-schema.ts';
import type { SandboxOffer } from '../../platform/sandbox/sandbox.ts';
import { wordsIn } from '../../text/words.ts';
import type { Agent } from '../accounts/agents.ts';
import { mayUse } from '../accounts/rights.ts';
import { Workspace } from '../workspace/workspace.ts';
import type { Behaviour } from './behaviour.ts';
import type { RunContext } from './contexts.ts';
import { NO_LOCALE } from './head.ts';
import { trustOf } from './journal.ts';
import type { SessionRef } from './keys.ts';
import { CHAT, kindFor, kindOf, type RunKind } from './kinds.ts';
import type { Lease } from './lease.ts';
import type { Listen } from './listen.ts';
import { chargedTo, type Meter, type MeteredModel } from './meter.ts';
import { ownOrigin, type RunOrigin } from './origin.ts';
import { onSmallModel, type Settings } from './settings.ts';
import type { Gate, Tool } from './tool.ts';

/** All that the loop is given. It is the same for every user. */
export interface Runtime {
  meter: Meter;
  listen: Listen;
  gate: Gate;
  features: Behaviour[];
  kinds: RunKind[];
  tools: Map<string, Tool>;
  toolDefinitions: ToolDefinition[];
  settings: Settings;
}

/** What a step works with. Its tools and settings are those of the session's kind. */
export interface Work extends Runtime, MeteredModel {
  /** The agent as it was when the session was claimed. */
  agent: Agent;
  kind: RunKind;
  /** The tools of every kind of run. A call that the owner approved may come from another kind. */
  allTools: Map<string, Tool>;
  lease: Lease;
  /** Aborts when the worker must stop or has lost its lease. */
  signal: AbortSignal;
  /** Takes the steps of another session in this worker, unless another worker has it. */
  workInside(ref: SessionRef): Promise<void>;
}

export function isOffered(tool: Tool, kind: RunKind, agent: Agent, settings: Settings): boolean {
  const suitsKind = kind.offers?.(tool) ?? (!tool.chatOnly || !kind.background);
  return (
    suitsKind &&
    mayUse(agent, tool) &&
    mayUse(settings.plan ?? {}, tool) &&
    (tool.available?.(settings) ?? true)
  );
}

export function definitionOf(tool: Tool, offer: SandboxOffer, settings: Settings): ToolDefinition {
  return toolDefinition(tool.name, tool.describe?.(offer, settings) ?? tool.description, tool.input);
}

export function runKindOf({ kinds }: Runtime, { session }: SessionRef): RunKind {
  return kinds.find(({ name }) => name === kindOf(session)) ?? CHAT;
}

/** The features whose hooks run for a kind of run. */
export function featuresFor({ features }: Runtime, { sealed }: RunKind): Behaviour[] {
  return sealed ? [] : features;
}

export function workOn(
  runtime: Runtime,
  lease: Lease,
  agent: Agent,
  signal: AbortSignal,
): Omit<Work, 'workInside'> {
  const kind = runKindOf(runtime, lease.ref);
  const tools = new Map(
    [...runtime.tools].filter(([, tool]) => isOffered(tool, kind, agent, runtime.settings)),
  );
  const metered = runtime.meter({
    user: lease.user,
    agent: agent.id,
    kind: kind.name,
    background: kind.background,
  });
  const toolDefinitions = runtime.toolDefinitions.filter(({ name }) => tools.has(name));
  const settings = kind.settings?.(runtime.settings) ?? runtime.settings;
  return {
    ...runtime,
    ...metered,
    agent,
    kind,
    features: featuresFor(runtime, kind),
    allTools: runtime.tools,
    tools,
    toolDefinitions,
    settings,
    lease,
    signal,
  };
}

/** The work as it is for a run that something else has started. */
export function workFor(work: Work, origin: RunOrigin | undefined): Work {
  if (!origin) return work;
  return {
    ...work,
    kind: kindFor(work.kind, work.lease.ref.session, origin),
    settings: origin.model === 'small' ? onSmallModel(work.settings) : work.settings,
    model: chargedTo(origin, work.model),
  };
}

export function runContext({ lease, settings, features, kind, signal }: Work, runId: string): RunContext {
  const { user, ref, journal, head } = lease;
  const workspace = new Workspace(user, ref.agent);
  const origin = head.turn?.origin ?? ownOrigin(ref, runId);
  const words = wordsIn(head.turn?.locale ?? NO_LOCALE);
  const shared = { user, workspace, settings, features, kind, words, signal };
  return { ...ref, ...shared, origin, runId, journal, trust: trustOf(journal) };
}
