import type { Model } from '../../model/model.ts';
import type { Write } from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import type { Credential } from '../../text/credentials.ts';
import type { Locale, Words } from '../../text/words.ts';
import type { Agent } from '../accounts/agents.ts';
import type { Attachment, Message } from '../messages/message.ts';
import type { Trust } from '../workspace/labels.ts';
import type { PromptFile } from '../workspace/prompt-files.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Behaviour } from './behaviour.ts';
import type { BriefingSection } from './briefing.ts';
import type { Past } from './epochs.ts';
import type { RunEvent } from './events.ts';
import type { Journal, SeenFileVersion } from './journal.ts';
import type { SessionRef } from './keys.ts';
import type { RunKind } from './kinds.ts';
import type { RunOrigin } from './origin.ts';
import type { Notice, Outcome, Via } from './run.ts';
import type { Settings } from './settings.ts';

export interface AgentContext {
  user: UserScope;
  agent: string;
}

/** What is known of a run before anything has been read for it. */
interface SessionContext extends SessionRef {
  user: UserScope;
  workspace: Workspace;
  kind: RunKind;
  origin: RunOrigin;
  /** Every feature in the app, for reading an extension point. */
  features: Behaviour[];
}

export interface LoadContext extends SessionContext {
  agentRecord: Agent;
  /** The standard files as the core is reading them. Their untrusted lines are still in them. */
  standardFiles: Promise<PromptFile[]>;
}

export interface RunContext extends SessionContext {
  settings: Settings;
  runId: string;
  /** The epoch so far. */
  journal: Journal;
  /** The label of everything in the model's context. */
  trust: Trust;
  /** Writes for the owner, in their language and time zone. */
  words: Words;
  /** Aborts when the worker must stop. */
  signal: AbortSignal;
}

/** A message that a session has received. */
export interface Received extends Message {
  position: number;
  createdAt: number;
}

export interface WakeContext extends Omit<RunContext, 'runId'>, Locale {
  /** The label that the context will have with this message in it, before the hooks add anything. */
  trust: Trust;
  /**
   * The user's message, or what a background run is to do. `steering` means that it enters a turn that is under way.
   */
  message: Received & { steering: boolean };
  /** Where the message was sent, if that is a chat service. */
  via: Via | undefined;
  /** The credentials that were in a chat's message. `message` has a mark for each, and no model may be shown one. */
  credentials: Credential[];
  /** What has been delivered since the last message, as the model is about to be told it. */
  delivered: string[];
  /** The files that this kind of run is shown. */
  promptFiles: PromptFile[];
  /** Set when this turn starts an epoch. `journal` is then still that of the last one. */
  opening: NextEpoch | undefined;
}

export interface NextEpoch {
  /** What the epoch will know of the conversation so far. */
  past: Past;
  /** The model has been refusing this conversation. Add nothing from the past, which may be the cause. */
  bare: boolean;
  /** The conversation's id. Undefined when this turn starts a conversation. */
  conversation: string | undefined;
}

export interface ApprovedCall {
  id: string;
  tool: string;
  input: unknown;
  /** The file that the call changes, as the model knew it when it made the call. */
  saw?: SeenFileVersion;
}

export interface Note {
  text: string;
  trust: Trust;
  /** The web addresses that the text came from, or that a search gave. */
  sources?: string[];
}

export interface Contribution {
  /** Notes for the model, shown ahead of the user's message. */
  notes?: Note[];
  /** The current state of things. Within an epoch, the model is sent only what has changed. */
  briefing?: BriefingSection[];
  /** Approved calls, which are made before the model is asked. */
  approvedCalls?: ApprovedCall[];
  /** Notices for the user. */
  notices?: Notice[];
  /** Writes to commit with the step. If a condition fails, the hooks are run again. */
  writes?: Write[];
  /** The hook changed a prompt file, so the prompt files are read again. */
  changedPromptFiles?: boolean;
  /** Events for the client. */
  events?: RunEvent[];
  /** The summary of the older messages. Only `onCompact` returns one. */
  summary?: string;
}

export interface EndContext extends RunContext {
  outcome: Outcome;
  reply: string;
  /** The attached files that no message has taken. In a chat they go with the reply. */
  files: Attachment[];
  /** The turn has sent the owner a message by a tool. */
  messaged: boolean;
  /** What code has told the user in the course of the turn. */
  notices: Notice[];
  /** The files that the turn wrote or deleted. */
  changed: string[];
  conversation: string | undefined;
  /** The turn's messages, oldest first. A chat gives none if they are never to be shown to a model again. */
  messages: Received[];
  /** Each place in a chat service from which one of the turn's messages came. */
  via: Via[];
  /** The model that answered last. */
  answeredBy: string | null;
  /** Nobody sent the turn's message, so no client is waiting for the reply. It goes out through the outbox. */
  automatic: boolean;
  /** The ids of the approved calls that the turn began with. */
  approvedCalls: string[];
}

export interface CompactContext extends RunContext {
  model: Model;
  /** The last summary, which the new one replaces. */
  earlier: string | undefined;
  /** All that has happened since the last summary, as text. */
  passages: string[];
  /** The model can take no more, so the context shrinks even with no summary. */
  full: boolean;
  /** The position of the last message before this turn. */
  through: number;
}
