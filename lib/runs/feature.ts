import type { z } from 'zod';
import type { Agent } from '../accounts/agents.ts';
import type { Model } from '../model/model.ts';
import type { Write } from '../platform/record-type.ts';
import type { DueHandler } from '../platform/sweep.ts';
import type { UserScope } from '../platform/user-scope.ts';
import type { Trust } from '../workspace/labels.ts';
import type { PromptFile } from '../workspace/prompt-files.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { BriefingSection } from './briefing.ts';
import type { Past } from './epochs.ts';
import type { Errand } from './errand.ts';
import type { RunEvent } from './events.ts';
import type { Job, JobContext } from './job.ts';
import type { Journal, Sighting } from './journal.ts';
import type { SessionRef } from './keys.ts';
import type { RunKind } from './kinds.ts';
import type { MatchKind, RecordScrub, Scrub } from './record-scrub.ts';
import type { Notice, Outcome } from './run.ts';
import type { Said } from './sessions.ts';
import type { Settings } from './settings.ts';
import type { Tool, ToolContext, ToolResult } from './tool.ts';

export interface RunContext extends SessionRef {
  user: UserScope;
  workspace: Workspace;
  settings: Settings;
  model: Model;
  features: Feature[];
  kind: RunKind;
  errand: Errand;
  runId: string;
  /** The epoch so far. */
  journal: Journal;
  /** Of everything in the model's context. */
  trust: Trust;
  /** Aborts when the worker must stop. */
  signal: AbortSignal;
}

export interface WakeContext extends RunContext {
  /** The user's message, or what a background run is to do. */
  text: string;
  textTrust: Trust;
  /** The message enters a turn that is under way. */
  steering: boolean;
  timezone: string;
  agentRecord: Agent | undefined;
  promptFiles: PromptFile[];
  /** HEARTBEAT.md. */
  checklist: PromptFile | undefined;
  /** This turn starts an epoch; `journal` is still that of the last one. */
  opensEpoch: boolean;
  /** What that epoch will know of the conversation so far. */
  past: Past | undefined;
  /** The model has been refusing this conversation. Add nothing from the past, which may be the cause. */
  bare: boolean;
  /** Of the message in its session. */
  position: number;
  /** Undefined when this turn starts a conversation. */
  conversation: string | undefined;
}

export interface ApprovedCall {
  id: string;
  tool: string;
  input: unknown;
  /** Its file, as the model knew that when it made the call. */
  saw?: Sighting;
}

export interface Contribution {
  /** For the model, ahead of the user's message. */
  notes?: { text: string; trust: Trust }[];
  /** What is so now. Within an epoch, the model is sent only what has changed. */
  briefing?: BriefingSection[];
  /** They are made before the model is asked. */
  approvedCalls?: ApprovedCall[];
  /** For the user. */
  notices?: Notice[];
  /** Committed with the step. If a condition fails, the hooks are run again. */
  writes?: Write[];
  /** The hook changed a prompt file, so they are read again. */
  changedPromptFiles?: boolean;
  /** For the client. */
  events?: RunEvent[];
  /** From `onCompact`. */
  summary?: string;
}

export interface EndContext extends RunContext {
  outcome: Outcome;
  reply: string;
  /** The files that the turn wrote or deleted. */
  changed: string[];
  conversation: string | undefined;
  /** The turn's messages, oldest first. A chat gives none if they are never to be shown to a model again. */
  messages: { text: string; position: number; createdAt: number }[];
  /** The channel that any of them came through. */
  via: string | undefined;
  /** The one that answered last. */
  answeredBy: string | null;
}

export interface CompactContext extends RunContext {
  /** The last summary, which the new one replaces. */
  earlier: string | undefined;
  /** All that has happened since, as text. */
  passages: string[];
  /** The model can take no more, so the context shrinks even with no summary. */
  full: boolean;
  /** The position of the last message before this turn. */
  through: number;
}

/** Something more for the flush's model call to draw from a conversation. */
export interface Extractor<T = unknown> {
  /** Its field in the model's answer. */
  field: string;
  instructions: string;
  item: z.ZodType<T>;
  /** What is on file already, for the model to leave out. */
  known?(context: AgentContext): Promise<string>;
  /** The writes are committed once, with the flush's own. */
  file(items: T[], context: AgentContext & SessionRef & { said: Said[] }): Promise<Write[]>;
}

export interface AgentContext {
  user: UserScope;
  agent: string;
}

/** For the environment sentinel. It makes no paid call. */
export interface HealthCheck {
  name: string;
  /** What is wrong, if anything is. */
  problem(context: JobContext): Promise<string | undefined>;
}

export interface ForgetContext extends JobContext {
  scrub: Scrub;
  /** Set if a whole session is being forgotten. */
  session: string | undefined;
  /** False for a record of that session which the owner chose to keep. */
  goesWhole(kind: MatchKind, where: string): boolean;
}

export interface CheckedCall {
  tool: Tool;
  /** Valid for the tool. */
  input: unknown;
}

/**
 * How behaviour is added: the loop knows no feature by name. A hook can run again after a crash. What
 * must happen once belongs in its `writes`.
 */
export interface Feature {
  name: string;
  tools?: Tool[];
  due?: DueHandler[];
  jobs?: Job[];
  kinds?: RunKind[];
  extractors?: Extractor[];
  checks?: HealthCheck[];
  /** One for each type of record that holds the user's words. */
  scrubs?: RecordScrub[];
  onWake?(context: WakeContext): Promise<Contribution | undefined>;
  /** Runs after the gate has allowed the call. A result stands in for the tool's, and the tool is not run. */
  beforeTool?(call: CheckedCall, context: ToolContext): Promise<ToolResult | undefined>;
  afterTool?(call: CheckedCall, result: ToolResult, context: ToolContext): Promise<ToolResult | undefined>;
  /** Runs when the context must shrink. It gives the summary that takes the place of the older messages. */
  onCompact?(
    context: CompactContext,
  ): Promise<Pick<Contribution, 'summary' | 'notices' | 'writes'> | undefined>;
  afterRun?(context: EndContext): Promise<Pick<Contribution, 'notices' | 'writes'> | undefined>;
  /** Runs in the place of `afterRun` for a run that kept killing its worker. So it may read nothing. */
  onAbandon?(context: SessionRef & Pick<EndContext, 'user' | 'via' | 'outcome'>): Write[];
  /** Runs when a session is reset. */
  onReset?(context: SessionRef & { user: UserScope }): Promise<Pick<Contribution, 'writes'> | undefined>;
  /** Runs soon after a change to the agent's files, or to anything else that it may be waiting on. */
  onChange?(context: JobContext): Promise<void>;
  /** Runs after the `scrubs`, to clear the logs and caches that no preview lists. The agent is held meanwhile. */
  onForget?(context: ForgetContext): Promise<void>;
}

export function toolsIn(features: Feature[]): Tool[] {
  return features.flatMap((feature) => feature.tools ?? []);
}

/** `writes` are committed before the call has any effect. */
export type GateDecision = { allow: true; writes?: Write[] } | { allow: false; result: ToolResult };

/** Every tool call passes this, and nothing else lets one run. */
export type Gate = (call: CheckedCall, context: ToolContext) => Promise<GateDecision>;

export interface Spender extends AgentContext {
  kind: string;
  background: boolean;
}

/** The model as one spender may call it. Every call passes the budget through this. */
export type Meter = (spender: Spender) => Model;
