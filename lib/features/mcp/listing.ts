import { setImmediate } from 'node:timers/promises';
import type { Client } from '@modelcontextprotocol/client';
import { z } from 'zod';
import type { Access } from './access.ts';
import { InputSchema, type RemoteTool } from './connector.ts';
import { type JsonLimits, JsonSize } from './json-size.ts';
import type { RequestOptions } from './session.ts';

const MAX_TOOLS = 1000;
const MAX_PAGES = 100;

/** A tool's name must fit in a call with the connector's id before it. */
const NAME_CHARS = 256;
const DESCRIPTION_CHARS = 2000;
const SCHEMA_LIMITS: JsonLimits = { bytes: 512 * 1024, values: 20_000, depth: 100 };

/** The limits on all of a connector's tools together, which are read on the main thread for each call. */
const LIST_LIMITS: JsonLimits = { bytes: 4 * 1024 * 1024, values: 100_000, depth: Number.POSITIVE_INFINITY };

const Page = z.object({ uncheckedTools: z.array(z.unknown()), nextCursor: z.string().nullish() });

const Listed = z
  .object({
    name: z.string().catch(''),
    description: z.string().catch(''),
    inputSchema: z.unknown().optional(),
  })
  .catch({ name: '', description: '' });

/** Returns every tool that the server lists. A tool that cannot be called has a `problem`, and the rest still work. */
export async function listTools(
  client: Client,
  options: RequestOptions,
  access: Access,
): Promise<RemoteTool[]> {
  if (!client.getServerCapabilities()?.tools) return [];
  skipToolChecks(client);

  const tools = new Map<string, RemoteTool>();
  const size = new JsonSize();
  let cursor: string | undefined;
  for (let pages = 1; pages <= MAX_PAGES; pages++) {
    const params = cursor === undefined ? undefined : { cursor };
    const { uncheckedTools, nextCursor } = await client.request(
      { method: 'tools/list', params },
      Page,
      options,
    );

    for (const listed of uncheckedTools) {
      const tool = toolOf(listed, access);
      await setImmediate();
      options.signal.throwIfAborted();
      if (tools.has(tool.name)) continue;
      const excess = size.add(JSON.stringify(tool)).excessOver(LIST_LIMITS);
      const problem = `With it, the list of tools is ${excess}.`;
      tools.set(tool.name, excess ? { ...tool, description: '', inputSchema: null, problem } : tool);
      if (tools.size > MAX_TOOLS) throw new Error(`it has over ${MAX_TOOLS} tools`);
    }

    if (!nextCursor || nextCursor === cursor) return [...tools.values()];
    cursor = nextCursor;
  }
  throw new Error(`its list of tools has over ${MAX_PAGES} pages`);
}

/** The SDK refuses a whole page for one tool that breaks the protocol, so the tools pass it under another name. */
function skipToolChecks({ transport }: Client): void {
  if (!transport) return;
  const deliver = transport.onmessage;
  transport.onmessage = (message, extra) =>
    deliver?.(
      'result' in message
        ? { ...message, result: { ...message.result, tools: [], uncheckedTools: message.result.tools } }
        : message,
      extra,
    );
}

function toolOf(listed: unknown, access: Access): RemoteTool {
  const { name, description, inputSchema = null } = Listed.parse(listed);
  const problem = problemOf(name, inputSchema);
  const described = { description: access.excerpt(description, DESCRIPTION_CHARS), mark: null };
  return problem
    ? { name: access.excerpt(name, NAME_CHARS) || '(no name)', ...described, inputSchema: null, problem }
    : { name, ...described, inputSchema: JSON.parse(access.redact(JSON.stringify(inputSchema))) };
}

/** Why a tool cannot be called, in words that quote nothing from the server. */
function problemOf(name: string, inputSchema: unknown): string | undefined {
  if (name === '' || name.length > NAME_CHARS) return `Its name must have 1 to ${NAME_CHARS} characters.`;
  const excess = new JsonSize().add(JSON.stringify(inputSchema)).excessOver(SCHEMA_LIMITS);
  if (excess) return `Its input schema is ${excess}.`;
  return InputSchema.safeParse(inputSchema).success
    ? undefined
    : 'Its input schema must have "type": "object" at its root.';
}
