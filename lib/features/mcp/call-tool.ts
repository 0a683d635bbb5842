import { z } from 'zod';
import { argumentLines, spaced } from '../../core/runs/call-in-words.ts';
import type { AgentContext } from '../../core/runs/contexts.ts';
import { defineTool, refusal, type ToolContext, type ToolResult } from '../../core/runs/tool.ts';
import { toolCallsOf } from '../../model/model.ts';
import { MINUTE } from '../../platform/clock.ts';
import { Fault, isFault } from '../../platform/fault.ts';
import {
  CALL_TOOL,
  type Connector,
  connectorCapability,
  InputSchema,
  type RemoteTool,
  requireConnector,
  toolsOf,
} from './connector.ts';
import { SignInNeeded } from './failure.ts';
import { noteSignIn } from './health.ts';
import { shownResult } from './result-text.ts';
import { sessionOf } from './run-sessions.ts';

const CALL_MS = MINUTE;

const NEW_SESSION =
  '[This call opened a new session with the service. Anything that earlier calls opened or selected there may be gone.]\n';
const OUTCOME_UNKNOWN = ' The call may or may not have taken effect. Do not repeat it; tell the user.';

const Call = z.object({
  tool: z.string().max(300).describe('As CONNECTOR/TOOL'),
  arguments: z.record(z.string(), z.unknown()).default({}),
});

export const callTool = defineTool({
  name: CALL_TOOL,
  gateway: true,
  description: 'Call a tool that connector_tools found.',
  input: Call,
  effect: 'send',
  output: 'trusted',
  watchable: { whyNot: whyNotWatched },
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
  // The owner chose the connector's name and the tool's mark. The server's title and description are never shown.
  async inWords(input, context) {
    const { connector, tool } = await find(input.tool, context);
    const { words } = context;
    const call = { connector: connector.id, tool: spaced(tool.name), effect: tool.mark?.effect ?? 'send' };
    return { text: [words.say('connector.call', call), ...argumentLines(input.arguments, words)].join('\n') };
  },
  async run(input, context) {
    const { connector, tool } = await find(input.tool, context);
    const perform = () => call(connector, tool, input.arguments, context);
    return tool.mark?.effect === 'read' ? perform() : { perform };
  },
});

type Target = { connector: Connector; tool: RemoteTool };

/** The tool and its mark are read once, so that the gate and the call see the same. */
const targets = new WeakMap<ToolContext, Promise<Target>>();

function find(name: string, context: ToolContext): Promise<Target> {
  const target = targets.get(context) ?? read(name, context);
  targets.set(context, target);
  return target;
}

async function read(name: string, { user, agent }: AgentContext): Promise<Target> {
  const [id = ''] = name.split('/');
  const { value: connector } = await requireConnector(user, agent, id);
  const tool = (await toolsOf(user, connector)).find((one) => `${id}/${one.name}` === name);
  if (!tool) throw new Fault('not_found', `There is no tool "${name}". Find one with connector_tools.`);
  if (tool.problem) throw new Fault('connector_failed', `The tool "${name}" cannot be used. ${tool.problem}`);
  return { connector, tool };
}

const Required = z.object({ required: z.array(z.string()) });

async function whyNotWatched(
  input: z.infer<typeof Call>,
  context: AgentContext,
): Promise<string | undefined> {
  let tool: RemoteTool;
  try {
    ({ tool } = await read(input.tool, context));
  } catch (error) {
    if (isFault(error, 'not_found', 'connector_failed')) return error.message;
    throw error;
  }
  if (tool.mark?.effect !== 'read')
    return `the owner has not marked "${input.tool}" as a tool that only reads.`;
  const { required = [] } = Required.safeParse(tool.inputSchema).data ?? {};
  // The names are the server's words, which must not reach a clean context.
  return required.every((name) => Object.hasOwn(input.arguments, name))
    ? undefined
    : `the input lacks an argument that "${input.tool}" requires.`;
}

async function call(
  connector: Connector,
  { name, inputSchema, mark }: RemoteTool,
  input: Record<string, unknown>,
  context: ToolContext,
): Promise<ToolResult> {
  const session = sessionOf(context, connector);
  const trust = mark?.output ?? 'untrusted';
  const idBefore = session.id;
  const preface = () =>
    session.id !== undefined && session.id !== idBefore && wasCalledBefore(connector, context)
      ? NEW_SESSION
      : '';

  let sent = false;
  try {
    const answer = await session.use(
      { signal: context.signal, ms: CALL_MS },
      async (client, options, access) => {
        // The SDK takes a call's headers from this definition. It has no output schema, so none of the server's
        // patterns is run.
        const toolDefinition = { name, inputSchema: InputSchema.parse(inputSchema) };
        sent = true;
        const result = await client.callTool({ name, arguments: input }, { ...options, toolDefinition });
        const { content, pictures } = await shownResult(result, access, { isWhole: context.isWatch });
        return { content: preface() + content, pictures, isError: result.isError, trust };
      },
    );
    await noteSignIn(context, connector, undefined);
    return answer;
  } catch (error) {
    if (!isFault(error, 'connector_failed')) throw error;
    if (error instanceof SignInNeeded) await noteSignIn(context, connector, error);
    return {
      ...refusal(preface() + error.message + (sent && mark?.effect !== 'read' ? OUTCOME_UNKNOWN : '')),
      trust,
    };
  }
}

/** Whether the model may be counting on an earlier session. A recap can stand for calls that are no longer listed. */
function wasCalledBefore({ id }: Connector, { journal }: ToolContext): boolean {
  const answered = new Set(journal.flatMap((entry) => (entry.kind === 'result' ? entry.callId : [])));
  return journal.some((entry) => {
    if (entry.kind === 'opening') return entry.recap !== undefined;
    const calls = entry.kind === 'reply' ? toolCallsOf(entry.content) : [];
    return calls.some(
      (one) =>
        one.name === CALL_TOOL &&
        answered.has(one.id) &&
        Call.safeParse(one.input).data?.tool.startsWith(`${id}/`),
    );
  });
}
