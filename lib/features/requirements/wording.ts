import { shortened } from '../../text/text.ts';
import type { Requirement } from './requirement.ts';

const MAX_NAMES = 12;
const MAX_NAME_CHARS = 200;

interface Wording {
  /** What is needed, to follow "It needs". */
  what: string;
  /** What the owner can do about it. */
  advice: string;
  /** What the model can do about it. */
  hint?: string;
}

const ADD_SERVICE = 'Add the service, with its key, in Settings. The agent can also ask you for it.';
const INSTALL = 'Ask the agent to install the packages.';

const WORDINGS: Record<Requirement['kind'], Wording> = {
  system: {
    what: 'another operating system',
    advice: 'Ask the agent to rewrite it for Linux, or delete it.',
  },
  setting: { what: "a setting of OpenClaw's", advice: 'Ask the agent to rewrite it without the setting.' },
  program: {
    what: 'a program that cannot run here',
    advice:
      'Ask the agent to install the program or do without it, or ask whoever runs this server to add it.',
    hint: 'If pip or npm has the program, install it.',
  },
  tool: {
    what: 'a tool that is not built in',
    advice: 'Add a connector that has the tool, if there is one.',
  },
  script: { what: 'a file that is not in the workspace', advice: 'Add the file, or correct its path.' },
  labelled: {
    what: 'a script that has lines from an outside source',
    advice: 'Read the script, and mark it as trusted.',
  },
  python: {
    what: 'a Python module that is not installed',
    advice: INSTALL,
    hint: 'Install modules with pip.',
  },
  node: { what: 'an npm package that is not installed', advice: INSTALL, hint: 'Install packages with npm.' },
  service: { what: 'a service that has not been added', advice: ADD_SERVICE, hint: 'Ask for the service.' },
  variable: {
    what: 'a variable that no service sets',
    advice: ADD_SERVICE,
    hint: 'Ask for a secret as part of a service, never in the chat. Set any other variable in the command.',
  },
  unread: {
    what: 'files that were too many or too large to check',
    advice: 'Run it once to see if it works.',
  },
};

/** One sentence for each kind of thing that is lacking. What was inferred is worded as a guess. */
export function describeLacks(lacks: Requirement[]): string[] {
  return Object.entries(WORDINGS).flatMap(([kind, { what }]) =>
    [true, false].flatMap((isCertain) => {
      const names = lacks
        .filter((one) => one.kind === kind && (one.declared === true) === isCertain)
        .map((one) => shortened(one.names.join(' or '), MAX_NAME_CHARS));
      const more = names.length > MAX_NAMES ? `, and ${names.length - MAX_NAMES} more` : '';
      const list = names.slice(0, MAX_NAMES).join(', ') + more;
      return names.length > 0 ? `It ${isCertain ? 'needs' : 'seems to need'} ${what}: ${list}.` : [];
    }),
  );
}

export function adviceOn(lacks: Requirement[]): string {
  return [...new Set(lacks.map(({ kind }) => WORDINGS[kind].advice))].join(' ');
}

/** What the model is told as it takes up the work. */
export function hintOn(lacks: Requirement[]): string {
  const hints = new Set(lacks.flatMap(({ kind }) => WORDINGS[kind].hint ?? []));
  const rule = 'Only what the work at hand uses matters. Tell the user of anything that you cannot get.';
  return [...describeLacks(lacks), ...hints, rule].join(' ');
}
