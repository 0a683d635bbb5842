import { oneLine } from '../../text/note-lines.ts';
import type { Agent } from '../accounts/agents.ts';
import { isAdded, type Level } from '../accounts/rights.ts';
import type { BriefingSection } from '../runs/briefing.ts';
import type { LoadContext } from '../runs/contexts.ts';
import { isHandedOver } from './coverage.ts';
import { type Grant, isOpen, listGrants } from './grants.ts';
import asks from './prompts/asks.md';

const MAX_LISTED = 20;
const FIXED_CHARS = 200;

/** A name that is one word, and no longer than an approval shows. */
const PLAIN_NAME = /^(?:[^/]+\/)?[\w.-]{1,60}$/;

const LEVELS: Record<Level, string> = {
  off: 'off, so every call is refused',
  read: 'read-only',
  confirm: 'the user confirms each use',
  auto: 'auto',
};

type Line = BriefingSection['lines'][number];

/** Tells the model which calls will ask, and which will not. It takes one read, made beside the turn's others. */
export async function permissionsBriefing(
  context: Pick<LoadContext, 'user' | 'agent' | 'agentRecord' | 'kind' | 'origin'>,
): Promise<BriefingSection[]> {
  const { user, agent, agentRecord, kind, origin } = context;
  if (kind.lean) return [];

  const stored = isHandedOver(context) ? [] : await listGrants(user, agent);
  // A chat is told of every permission, so that it can answer for them. Another run is told of those that it can use.
  const grants = stored
    .map(({ value }) => value)
    .filter(({ scheduleId }) => !kind.background || scheduleId === null || scheduleId === origin.schedule)
    .filter((grant) => kind.briefed || !isOpen(grant));
  const more: Line[] = grants.length > MAX_LISTED ? [['Older standing permissions', 'not listed']] : [];
  const lines: Line[] = [
    ['Rule', asks.trim()],
    ...levelLines(agentRecord),
    ...grants.slice(-MAX_LISTED).map((grant) => grantLine(grant, origin.schedule)),
    ...more,
  ];
  return [{ title: 'Approvals', lines, standing: true }];
}

/** Only the levels that differ from where they start are listed. */
function levelLines({ levels = {} }: Agent): Line[] {
  return Object.entries(levels)
    .filter(([capability, level]) => level !== (isAdded(capability) ? 'confirm' : 'auto'))
    .map(([capability, level]) => [`Level of ${capability}`, LEVELS[level]]);
}

/** The names and values of a tainted call's arguments are outside text, so they are left out. */
function grantLine(grant: Grant, ownSchedule: string | undefined): Line {
  const { id, tool, fixed, free, allFree, trust, scheduleId, dailyLimit } = grant;
  const others = allFree ? 'any other arguments' : free.length > 0 && `any ${free.join(', ')}`;
  const named = [Object.keys(fixed).length > 0 && JSON.stringify(fixed), others]
    .filter(Boolean)
    .join(' and ');
  const given = trust === 'trusted' ? oneLine(named, FIXED_CHARS) : 'the arguments that the user fixed';
  const terms = [
    `${shownName(tool)} does not ask, with ${allFree && Object.keys(fixed).length === 0 ? 'any arguments' : given}`,
    scheduleId !== null && `in runs of ${scheduleId === ownSchedule ? 'this schedule' : scheduleId}`,
    isOpen(grant) && 'but not in their sub-agents, nor once you change its message',
    dailyLimit !== null && `up to ${dailyLimit} a day`,
  ];
  return [`Standing permission ${id}`, terms.filter(Boolean).join(', ')];
}

/** A connector's server names its tools, and could make a name a sentence. */
const shownName = (tool: string) => (PLAIN_NAME.test(tool) ? tool : `a tool of ${tool.split('/')[0]}`);
