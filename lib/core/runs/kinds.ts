import { BACKGROUND, isBackground } from '../../platform/platform.ts';
import type { PromptFile } from '../workspace/prompt-files.ts';
import backgroundRules from './prompts/background.md';
import rules from './prompts/rules.md';
import type { Settings } from './settings.ts';
import type { Tool } from './tool.ts';

/** What the runs of one kind of session are given. */
export interface RunKind {
  name: string;
  /** Nobody is waiting for the run. It streams nothing, and is silent unless it calls `message`. */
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
  rules: string;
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
  files: (all) => all.filter(({ name }) => name !== 'BOOTSTRAP.md'),
};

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
