import { BACKGROUND, isBackground } from '../../platform/platform.ts';
import type { PromptFile } from '../workspace/prompt-files.ts';
import type { RunOrigin } from './origin.ts';
import backgroundRules from './prompts/background.md';
import replyRules from './prompts/background-reply.md';
import rules from './prompts/rules.md';
import type { Settings } from './settings.ts';
import type { Tool } from './tool.ts';

/** What the runs of one kind of session are given. */
export interface RunKind {
  name: string;
  /** Nobody is waiting for the run. It streams nothing, and is silent unless it calls `message` or `delivers`. */
  background: boolean;
  /** The run is told all that a chat is: the briefing, recent notes and recalled ones. */
  briefed: boolean;
  /** The run's last reply goes to the owner, so an empty one is asked for again. */
  answers?: boolean;
  /** The run must cost little, and is not told of skills. */
  lean?: boolean;
  /**
   * The run is told nothing of the user, not even their name, language or time zone. No feature's hooks run for it,
   * so none can add anything.
   */
  sealed?: boolean;
  /**
   * When one of the run's calls is held for the owner, whoever owns the session starts another run once the call is
   * decided.
   */
  resumes?: boolean;
  /** The run's final reply is sent to the owner. `kindFor` sets this, for a run that was started so. */
  delivers?: boolean;
  rules: string;
  /** The rules of a run whose final reply is sent. A kind without them never sends it. */
  deliveringRules?: string;
  files(all: PromptFile[]): PromptFile[];
  offers?(tool: Tool): boolean;
  settings?(base: Settings): Settings;
}

export const CHAT: RunKind = {
  name: 'chat',
  background: false,
  briefed: true,
  answers: true,
  rules,
  files: (all) => all,
};

/** The agent as it is in a chat, woken by code. */
export const WAKE: RunKind = {
  name: 'wake',
  background: true,
  briefed: true,
  rules: `${rules}\n${backgroundRules}`,
  deliveringRules: `${rules}\n${replyRules}`,
  files: (all) => all.filter(({ name }) => name !== 'BOOTSTRAP.md'),
};

/** The kind as it is for one run in this session. */
export function kindFor(kind: RunKind, session: string, origin: RunOrigin | undefined): RunKind {
  return kind.deliveringRules && origin?.replyFrom === session
    ? { ...kind, delivers: true, rules: kind.deliveringRules }
    : kind;
}

export function backgroundSession({ name }: Pick<RunKind, 'name'>, id: string): string {
  return `${BACKGROUND}${name}.${id}`;
}

/** The id that `backgroundSession` was given, if the session is of this kind. */
export function idIn(session: string, { name }: Pick<RunKind, 'name'>): string | undefined {
  return kindOf(session) === name ? session.slice(session.indexOf('.') + 1) : undefined;
}

export function kindOf(session: string): string {
  return isBackground(session) ? session.slice(BACKGROUND.length, session.indexOf('.')) : CHAT.name;
}
