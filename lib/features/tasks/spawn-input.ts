import { z } from 'zod';
import { type Agent, listAgents } from '../../core/accounts/agents.ts';
import type { BriefingSection } from '../../core/runs/briefing.ts';
import { Fault } from '../../platform/fault.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { oneLine } from '../../text/note-lines.ts';
import { clipped, slugOf } from '../../text/text.ts';
import type { Card } from './card.ts';
import { Fields, MAX_GOAL_CHARS, Name } from './fields.ts';
import type { Ledger } from './ledger.ts';

const TITLE_CHARS = 80;
const MAX_BRIEFED_AGENTS = 20;

export const SpawnInput = z.object({
  title: Fields.shape.title.describe("Always give one: a few words, in the user's language"),
  task: z
    .string()
    .trim()
    .min(1)
    .max(MAX_GOAL_CHARS)
    .describe('All that it needs to know. It does not see this conversation'),
  taskName: Name.optional().describe("An open card's name hands that card over"),
  agent: z.string().optional().describe("Another of the user's agents, if any are listed"),
  after: z.array(z.string()).max(20).optional().describe('Tasks that must succeed first'),
  ...Fields.pick({ criteria: true, maxRounds: true, timeLimitMinutes: true }).shape,
});
export type SpawnInput = z.infer<typeof SpawnInput>;

/** With no title given, the task serves if its first line is short. Next comes its name, and then its first sentence. */
export function titleFor({ title, task, taskName }: SpawnInput): string {
  const line = (task.split('\n')[0] ?? '').replace(/\s+/g, ' ').trim();
  if (title || line.length <= TITLE_CHARS) return title ?? line;
  if (taskName) return taskName.replace(/[-_]/g, ' ');
  const [first] = new Intl.Segmenter(undefined, { granularity: 'sentence' }).segment(line);
  return clipped(first?.segment.trim() ?? line, TITLE_CHARS);
}

/** The open card that a call hands over, if its name fits exactly one that has no assignee. */
export function handedOver(ledger: Ledger, { taskName: name }: SpawnInput): Card | undefined {
  const [card, another] = ledger.open.filter(
    (one) => !one.assignee && name && (one.id === name || slugOf(one.name) === slugOf(name)),
  );
  return another ? undefined : card;
}

/** Finds one of the user's agents by its id or its name. */
export async function agentCalled(user: UserScope, word: string): Promise<Agent> {
  const agents = await listAgents(user);
  const byId = agents.filter(({ id }) => id === word);
  const slug = slugOf(word);
  const [agent, another] =
    byId.length > 0
      ? byId
      : agents.filter(
          ({ id, name }) => name === word || (slug !== '' && [id, name].map(slugOf).includes(slug)),
        );
  if (agent && !another) return agent;

  const all = agents.map(({ id, name }) => `${id} ("${oneLine(name, 60)}")`).join(', ');
  throw new Fault('not_found', `agent: give one of ${all}, or leave it out to use a sub-agent of your own.`);
}

export function otherAgents(agents: Agent[], own: string): BriefingSection {
  const others = agents.filter(({ id }) => id !== own).slice(0, MAX_BRIEFED_AGENTS);
  return {
    title: "The user's other agents, to which sessions_spawn can hand a task",
    lines: others.map(({ id, name }) => [id, name === id ? '' : oneLine(name, 60)]),
    standing: true,
  };
}
