import type { Model, ToolDefinition } from '../model/model.ts';
import { Workspace } from '../workspace/workspace.ts';
import type { Feature, Gate, RunContext } from './feature.ts';
import { trustOf } from './journal.ts';
import type { Lease } from './lease.ts';
import type { Settings } from './settings.ts';
import type { Tool } from './tool.ts';

/** All that the loop is given. It is the same for every user. */
export interface Runtime {
  model: Model;
  gate: Gate;
  features: Feature[];
  tools: Map<string, Tool>;
  toolDefinitions: ToolDefinition[];
  settings: Settings;
}

/** What a step works with. */
export interface Work extends Runtime {
  lease: Lease;
  /** Aborts when the worker must stop or has lost its lease. */
  signal: AbortSignal;
}

export function runContext({ lease, settings, model, signal }: Work, runId: string): RunContext {
  const { user, ref, journal } = lease;
  const workspace = new Workspace(user, ref.agent);
  return { ...ref, user, workspace, settings, model, runId, journal, trust: trustOf(journal), signal };
}
