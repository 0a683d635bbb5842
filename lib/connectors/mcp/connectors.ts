import type { CallToolResult } from '@modelcontextprotocol/client';
import { z } from 'zod';
import { findAgent } from '../../accounts/agents.ts';
import { connectorCapability, levelOf, mayUse } from '../../accounts/rights.ts';
import { keyTermsOf } from '../../memory/terms.ts';
import { MINUTE } from '../../platform/clock.ts';
import { Fault, isFault } from '../../platform/fault.ts';
import type { Feature } from '../../runs/feature.ts';
import { defineTool, refusal, type ToolContext, type ToolResult } from '../../runs/tool.ts';
import { shortened } from '../../workspace/text.ts';
import { type Connector, listConnectors, type RemoteTool, requireConnector, toolsOf } from './connector.ts';
import { withSession } from './session.ts';

const CALL_MS = MINUTE;
const RESULT_CHARS = 40_000;
const MAX_DESCRIBED = 6;
const MAX_NAMED = 100;
const SCHEMA_CHARS = 6000;

/** However many tools the connectors have, the prompt holds these two. */
const findTools = defineTool({
  name: 'connector_tools',
  description:
    "Find the tools of the user's connected services, such as mail and calendars, with their inputs.",
  input: z.object({ query: z.string().max(500).describe('What you want to do, or a name') }),
  effect: 'read',
  output: 'untrusted',
  async run({ query }, { user, agent }) {
    const [record, connectors] = await Promise.all([findAgent(user, agent), listConnectors(user, agent)]);
    const on = connectors.filter(
      ({ value }) => record && levelOf(record.value, connectorCapability(value.id)) !== 'off',
    );
    const lists = on.map(async ({ value }) =>
      (await toolsOf(user, value)).map((tool) => ({ ...tool, name: `${value.id}/${tool.name}` })),
    );
    const tools = (await Promise.all(lists))
      .flat()
      .filter(({ name }) => record && mayUse(record.value, name));
    const wanted = termsIn(query);
    const score = ({ name, description }: RemoteTool) =>
      [...wanted].reduce(
        (sum, term) => sum + 2 * Number(termsIn(name).has(term)) + Number(termsIn(description).has(term)),
        0,
      );
    const ranked = tools
      .map((tool) => ({ tool, score: score(tool) }))
      .filter((one) => one.score > 0)
      .sort((a, b) => b.score - a.score);
    const shown =
      ranked.length > 0 ? ranked.slice(0, MAX_DESCRIBED).map(({ tool }) => tool) : tools.slice(0, MAX_NAMED);
    const describe = ({ name, description, inputSchema }: RemoteTool) =>
      `${name}: ${description}\n${shortened(JSON.stringify(inputSchema), SCHEMA_CHARS)}`;
    const content =
      ranked.length > 0
        ? shown.map(describe).join('\n\n')
        : `Nothing matched. There are ${tools.length}: ${shown.map(({ name }) => name).join(', ')}`;
    // A description is the server's text, unless the owner has looked at that tool.
    return { content, trust: shown.every(({ mark }) => mark) ? 'trusted' : 'untrusted' };
  },
});

const termsIn = (text: string) => keyTermsOf(text.replace(/(?<=\p{Ll})(?=\p{Lu})/gu, ' '));

const Call = z.object({
  tool: z.string().max(300).describe('As CONNECTOR/TOOL'),
  arguments: z.record(z.string(), z.unknown()).default({}),
});

const callTool = defineTool({
  name: 'connector_call',
  description: 'Call a tool that connector_tools found.',
  input: Call,
  effect: 'send',
  output: 'trusted',
  async needs(input, context) {
    const { connector, tool } = await find(input.tool, context);
    return [
      {
        capability: connectorCapability(connector.id),
        act: tool.mark?.effect ?? 'send',
        inner: { tool: input.tool, input: input.arguments },
      },
    ];
  },
  async run(input, context) {
    const { connector, tool } = await find(input.tool, context);
    const perform = () => call(connector, tool, input.arguments, context);
    return tool.mark?.effect === 'read' ? perform() : { perform };
  },
});

async function find(
  name: string,
  { user, agent }: ToolContext,
): Promise<{ connector: Connector; tool: RemoteTool }> {
  const [id = ''] = name.split('/');
  const { value: connector } = await requireConnector(user, agent, id);
  const tool = (await toolsOf(user, connector)).find((one) => `${id}/${one.name}` === name);
  if (!tool) throw new Fault('not_found', `There is no tool "${name}". Find one with connector_tools.`);
  return { connector, tool };
}

async function call(
  connector: Connector,
  { name, mark }: RemoteTool,
  input: Record<string, unknown>,
  { user, signal }: ToolContext,
): Promise<ToolResult> {
  let sent = false;
  try {
    return await withSession(user, connector, { signal, ms: CALL_MS }, async (client, options, access) => {
      sent = true;
      const result = await client.callTool({ name, arguments: input }, options);
      return {
        content: shortened(access.redact(textOf(result)), RESULT_CHARS),
        isError: result.isError,
        trust: mark?.output ?? 'untrusted',
      };
    });
  } catch (error) {
    if (!isFault(error, 'connector_failed')) throw error;
    const doubt =
      sent && mark?.effect !== 'read'
        ? ' The call may or may not have taken effect. Do not repeat it; tell the user.'
        : '';
    return { ...refusal(error.message + doubt), trust: mark?.output ?? 'untrusted' };
  }
}

function textOf({ content, structuredContent }: CallToolResult): string {
  const parts = content.map((part) => {
    if (part.type === 'text') return part.text;
    if (part.type === 'resource_link') return `${part.name}: ${part.uri}`;
    return part.type === 'resource' && 'text' in part.resource
      ? part.resource.text
      : `[The result has ${part.type === 'resource' ? 'a file' : part.type} data, which is not shown.]`;
  });
  return parts.join('\n') || JSON.stringify(structuredContent ?? '');
}

/** Remote MCP servers. We make the calls, so that the gate and the journal see each one. */
export const connectors: Feature = {
  name: 'connectors',
  tools: [findTools, callTool],

  async onWake({ user, agent, kind }) {
    if (kind.offers && !kind.offers(callTool)) return undefined;
    const all = await listConnectors(user, agent);
    return {
      briefing: [
        {
          title: 'Connected services',
          lines: all.map(({ value }) => [
            value.id,
            value.problem ? 'it was not working when last checked' : '',
          ]),
        },
      ],
    };
  },
};
