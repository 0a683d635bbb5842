import { setImmediate } from 'node:timers/promises';
import { z } from 'zod';
import { findAgent } from '../../core/accounts/agents.ts';
import { levelOf, mayUse } from '../../core/accounts/rights.ts';
import { defineTool, type ToolContext } from '../../core/runs/tool.ts';
import { inThread } from '../../platform/threads.ts';
import { shortened } from '../../text/text.ts';
import { CALL_TOOL, connectorCapability, listConnectors, type RemoteTool, toolsOf } from './connector.ts';
import { scoresOf, toolScoring } from './ranking.ts';

const MAX_DESCRIBED = 6;
const MAX_NAMED = 100;
const SCHEMA_CHARS = 6000;

/** Scoring less text than this is quicker than starting a thread. */
const THREAD_FROM_CHARS = 20_000;

/** A tool with the text that describes it to the model, which takes less memory than its schema. */
type Candidate = Omit<RemoteTool, 'inputSchema'> & { usage: string };

export const findTools = defineTool({
  name: 'connector_tools',
  gateway: true,
  description: 'Find the tools of connected services, such as mail and calendars, with their inputs.',
  input: z.object({ query: z.string().max(500).describe('What you want to do, or a name') }),
  effect: 'read',
  output: 'untrusted',
  inWords: async (_, { words }) => ({ text: words.say('connector.find') }),
  async run({ query }, context) {
    const tools = await candidates(context);
    if (tools.length === 0) return { content: await whyNone(context), trust: 'trusted' };
    const found = await bestOf(tools, query, context);
    const shown = found.length > 0 ? found : tools.slice(0, MAX_NAMED);

    const named = ({ name, problem }: Candidate) => (problem ? `${name} (cannot be used)` : name);
    const more = tools.length > MAX_NAMED ? `, and ${tools.length - MAX_NAMED} more` : '';
    const content =
      found.length > 0
        ? found.map(({ name, description, usage }) => `${name}: ${description}\n${usage}`).join('\n\n')
        : `Nothing matched. These are all the tools: ${shown.map(named).join(', ')}${more}`;
    // A description is the server's text, unless the owner has looked at that tool.
    return { content, trust: shown.every(({ mark }) => mark) ? 'trusted' : 'untrusted' };
  },
});

async function whyNone({ user, agent }: ToolContext): Promise<string> {
  const ids = (await listConnectors(user, agent)).map(({ value }) => value.id);
  return ids.length === 0
    ? "The user has connected no service, so there are no tools. They can connect one in the app's Settings."
    : `You can use no tool of ${ids.join(', ')}. The user can sign in, or allow its tools, in the app's Settings.`;
}

/** The tools that the agent may use. One list is read at a time, so that other work gets a turn between them. */
async function candidates({ user, agent, settings }: ToolContext): Promise<Candidate[]> {
  const [record, connectors] = await Promise.all([findAgent(user, agent), listConnectors(user, agent)]);
  const all: Candidate[] = [];
  for (const { value: connector } of connectors) {
    if (!record || levelOf(record.value, connectorCapability(connector.id)) === 'off') continue;
    for (const { inputSchema, ...tool } of await toolsOf(user, connector)) {
      const name = `${connector.id}/${tool.name}`;
      const usage = tool.problem
        ? `[This tool cannot be used. ${tool.problem}]`
        : shortened(JSON.stringify(inputSchema), SCHEMA_CHARS);
      if ([record.value, settings.plan ?? {}].every((rights) => mayUse(rights, { name, through: CALL_TOOL })))
        all.push({ ...tool, name, usage });
    }
    await setImmediate();
  }
  return all;
}

async function bestOf(
  tools: Candidate[],
  query: string,
  { user, signal }: ToolContext,
): Promise<Candidate[]> {
  const search = { query, tools: tools.map(({ name, description }) => ({ name, description })) };
  const chars = tools.reduce((sum, { name, description }) => sum + name.length + description.length, 0);
  const scores =
    chars < THREAD_FROM_CHARS ? scoresOf(search) : await inThread(user, toolScoring, search, { signal });
  return tools
    .map((tool, index) => ({ tool, score: scores[index] ?? 0 }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .slice(0, MAX_DESCRIBED)
    .map(({ tool }) => tool);
}
