import type { z } from 'zod';
import type { Model } from '../../model/model.ts';
import type { Write } from '../../platform/record-type.ts';
import type { SandboxOffer } from '../../platform/sandbox/sandbox.ts';
import type { Locale, Words } from '../../text/words.ts';
import type { Profiled } from '../accounts/rights.ts';
import type { Photo } from '../documents/photo.ts';
import type { Trust } from '../workspace/labels.ts';
import type { FileChange } from '../workspace/unified-diff.ts';
import type { AgentContext, RunContext } from './contexts.ts';
import type { RunEvent } from './events.ts';
import type { CleanCallMade, TurnFiles } from './head.ts';
import type { Journal, SeenFileVersion } from './journal.ts';
import type { RunKind } from './kinds.ts';
import type { Notice, Run } from './run.ts';
import type { Settings } from './settings.ts';

export interface ToolContext extends RunContext {
  callId: string;
  /** An id that is the same on every attempt at this call. Name effects with it. */
  operation: string;
  /** A file as the model last saw it, if it has. */
  seen(path: string): SeenFileVersion | undefined;
  /** The owner has approved this very call. */
  approved: boolean;
  /** The files that the agent has attached in this turn. */
  files: TurnFiles;
  /** The model behind the budget meter, for asking the small model. */
  model: Model;
  /**
   * Code makes this call, to compare its result with an earlier one. The gate lets it only read, and asks nobody. The
   * tool gives its whole result, without remarks of ours.
   */
  isWatch?: boolean;
}

/** What an effect may do while it is under way. */
export interface EffectContext {
  /** Aborts when the user stops the run, as well as when the worker must stop. */
  signal: AbortSignal;
  /** Passes the gate again, for what the call turns out to need. `saved` is kept with the approval, if there is one. */
  pass(needs: Need[], saved?: string): Promise<GateDecision>;
  /** Commits at once, and only while this worker holds the session. Returns false if a condition failed. */
  commit(writes: Write[]): Promise<boolean>;
  /**
   * Runs a background run of this kind to its end, once for the call and on this run's budget. The text must hold
   * nothing untrusted. The tool must be `stoppable`, have `recover`, and return `delegated`.
   */
  runInside(kind: RunKind, text: string): Promise<InnerRun>;
}

export interface InnerRun {
  /** It has not ended if it had to be stopped, and its worker has yet to see that. */
  run: Run;
  journal: Journal;
}

export interface ToolResult {
  content: string;
  /** Pictures for the model to see after the content, each from `asPicture`. */
  pictures?: Photo[];
  isError?: boolean;
  /** The label of the content, if it differs from the tool's `output`. */
  trust?: Trust;
  /** The web addresses that the content came from, or that a search gave. */
  sources?: string[];
  saw?: SeenFileVersion;
  /** The file that the call wrote or deleted. */
  changed?: string;
  /** The call started background work, which shares this run's spending cap from now on. */
  delegated?: boolean;
  /** The message that the call sent to the owner. */
  sent?: string;
  /** The turn's attached files after this call, if it changes them. */
  files?: TurnFiles;
  /** The turn's clean calls after this call, if it made one. */
  cleanCalls?: CleanCallMade[];
  /** The user's language and time zone for the rest of the turn, if the call changes them. */
  locale?: Locale;
  /** What code tells the user about the call, beside the reply. */
  notices?: Notice[];
  /** The call in one line for the owner. The loop sets this, from the tool's `inWords`. */
  line?: string;
  /** Events for the client, such as a receipt for what the call stored. */
  events?: RunEvent[];
  /** Writes to commit with the result, so that they happen once. If a condition fails, the tool is run again. */
  writes?: Write[];
}

/** An effect outside the table. The loop journals its intent before performing it. */
export interface Effect {
  /** The effect takes long enough for the user to stop it, so the mailbox is watched meanwhile. */
  stoppable?: boolean;
  perform(context: EffectContext): Promise<ToolResult>;
}

/** One thing that a call would do, as the gate judges it. */
export interface Need {
  /** What the owner sets a level for. */
  capability: string;
  /** `note` is a write that instructs nothing, and `instruct` changes what the agent later obeys. `retire` ends BOOTSTRAP.md. */
  act: 'read' | 'search' | 'fetch' | 'draft' | 'note' | 'instruct' | 'send' | 'delete' | 'retire';
  url?: string;
  /** The file change that this call would make. */
  change?: FileChange;
  /** The record that the call's input names, since a name may pass to another. An approval covers only this one. */
  subject?: string;
  /** The call itself has read untrusted text, though the model had not. */
  tainted?: boolean;
  /** The call that is really made, where this one only passes it on. */
  inner?: { tool: string; input: unknown };
  /**
   * What the owner has said of this already, where the tool knows. `standing` counts as a standing permission, and
   * `none` means that no standing permission may cover it.
   */
  allowance?: 'approved' | 'standing' | 'none';
  /** The owner is asked every time, whatever the level, the context and the standing permissions. */
  ownerOnly?: boolean;
  /** Why the call is held, for the owner and in their language, where the gate's usual words would be unclear. */
  whyAsk?: string;
  /** The same for the model, in the third person. */
  whyHeld?: string;
  /** Where the gate would ask the owner, it refuses instead, and tells the model this. */
  insteadOfAsking?: string;
}

export function onlyReads(needs: Need[]): boolean {
  return needs.every(({ act }) => act === 'read' || act === 'search' || act === 'fetch');
}

export interface CallInWords {
  /** The first line stands alone, as in "Remove the reminder “Pick-up”, weekdays at 15:00". Details may follow it. */
  text: string;
  /** The label of anything stored that the text quotes, such as a card's title. */
  trust?: Trust;
}

/** Something that a clean call may change. It holds nothing of the tainted call that chose it. */
export interface CleanTarget {
  name: string;
  /** Works the change out from the owner's words. Gives nothing if they do not state it, or the small model fails. */
  draft(ownersWords: string, context: ToolContext): Promise<CleanDraft | undefined>;
}

export interface CleanDraft {
  /** The change, for the audit trail. */
  input: unknown;
  needs: Need[];
  /** The owner's words ask for nothing more of this target. */
  isWhole: boolean;
  run(context: ToolContext): Promise<ToolResult | Effect>;
}

/** What a tool adds so that a schedule can watch it. */
export interface Watchable<Input> {
  /** Says why this call cannot be watched, as far as that is known without making it. */
  whyNot?(input: Input, context: AgentContext): Promise<string | undefined>;
  /** Stands in for the tool's `inWords`, where that depends on what a call turns out to need. */
  inWords?(input: Input, words: Words): string;
}

export interface Tool<Input = unknown> {
  name: string;
  description: string;
  /** Gives the description instead, for a tool that depends on what the sandbox has. */
  describe?(offer: SandboxOffer, settings: Settings): string;
  input: z.ZodType<Input>;
  /** What the gate takes a call to do, unless the tool has `needs`. */
  effect: 'read' | 'write' | 'delete' | 'send';
  output: Trust;
  /** The narrowest of the owner's tool profiles that has this tool. Without one, only `full` has it. */
  profile?: Profiled['profile'];
  /** The tool leads to others that the owner added. Allowing one of those allows this one. */
  gateway?: boolean;
  /** The tool is offered only while the owner is there. */
  chatOnly?: boolean;
  available?(settings: Settings): boolean;
  watchable?: Watchable<NoInfer<Input>>;
  /** All that this call would do, where `effect` does not say enough. It changes nothing. */
  needs?(input: Input, context: ToolContext): Promise<Need[]>;
  /**
   * Says what this call would do, for the owner: in their language, with titles and not ids. It is built from the
   * arguments, and changes nothing.
   */
  inWords?(input: NoInfer<Input>, context: ToolContext, needs: Need[]): Promise<CallInWords>;
  /** What the call is for, if a clean call may change that when taint alone would hold this one. */
  cleanTarget?(input: NoInfer<Input>, context: ToolContext): Promise<CleanTarget | undefined>;
  /** This may be repeated after a crash, so it changes nothing itself: it returns its `writes`, or an Effect. */
  run(input: Input, context: ToolContext): Promise<ToolResult | Effect>;
  /**
   * Runs after a crash during the tool's Effect. Returns the result if the effect happened, and undefined if it can be
   * performed again. Without this, the outcome is reported as unknown and the effect is never repeated.
   */
  recover?(input: Input, context: ToolContext): Promise<ToolResult | undefined>;
}

/** Infers the input's type from its schema. */
export function defineTool<Input>(tool: Tool<Input>): Tool<Input> {
  return tool;
}

export function refusal(content: string): ToolResult {
  return { content, isError: true };
}

export interface CheckedCall {
  tool: Tool;
  /** The input, parsed by the tool's schema. */
  input: unknown;
  /** What a call that is under way has turned out to need. The gate judges these in place of the tool's `needs`. */
  needs?: Need[];
  /** Where the tool has stored its work, so that an approval can go on from there. */
  saved?: string;
  /** A clean call made this from the owner's own words, in place of the model's call. */
  fromOwnersWords?: boolean;
}

/**
 * `writes` are committed before the call has any effect. `counted` means that they count it towards a limit.
 * `wouldAsk` means that a watch's read was refused where any other call would be held.
 */
export type GateDecision = {
  /** What the gate took the call to do. */
  needs?: Need[];
} & (
  | { allow: true; writes?: Write[]; counted?: boolean }
  | { allow: false; result: ToolResult; held?: boolean; wouldAsk?: boolean; onlyForTaint?: boolean }
);

/** Every tool call passes this, and nothing else lets one run. */
export type Gate = (call: CheckedCall, context: ToolContext) => Promise<GateDecision>;
