import { setImmediate } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { SECOND } from '../../platform/clock.ts';
import { Fault, isFault } from '../../platform/fault.ts';
import { put, unchanged } from '../../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../../platform/records.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import {
  type Connector,
  ConnectorRecord,
  type Mark,
  type RemoteTool,
  requireConnector,
  ToolsRecord,
  toolsKey,
} from './connector.ts';
import { type Health, healthAfter } from './health.ts';
import { listTools } from './listing.ts';
import { withSession } from './session.ts';

/** The time limit for listing tools or signing in. It is within the time that the API gateway gives a request. */
export const SETUP_MS = 20 * SECOND;

/** Lists the server's tools again. A tool whose description or schema has changed loses its mark. */
export async function refresh(
  user: UserScope,
  agent: string,
  id: string,
  signal: AbortSignal,
): Promise<Connector> {
  const { value: connector } = await requireConnector(user, agent, id);
  const found = await withSession(user, connector, { signal, ms: SETUP_MS }, listTools).catch(
    (error: unknown) => (isFault(error, 'connector_failed') ? error : Promise.reject(error)),
  );
  return changeTools(user, agent, id, healthAfter(found instanceof Fault ? found : undefined), (known) =>
    found instanceof Fault ? known : withMarks(found, known),
  );
}

function withMarks(found: RemoteTool[], known: RemoteTool[]): RemoteTool[] {
  const marked = new Map(known.filter(({ mark }) => mark).map((tool) => [tool.name, tool]));
  return found.map((tool) => {
    const old = marked.get(tool.name);
    return old && isDeepStrictEqual({ ...old, mark: null }, tool) ? old : tool;
  });
}

export function markTools(
  user: UserScope,
  agent: string,
  id: string,
  marks: Record<string, Mark | null>,
): Promise<Connector> {
  return changeTools(user, agent, id, {}, (tools) => {
    const unknown = Object.keys(marks).find((name) => !tools.some((tool) => tool.name === name));
    if (unknown !== undefined)
      throw new Fault('invalid_request', `tools: the connector has no tool "${unknown}".`);
    return tools.map((tool) =>
      Object.hasOwn(marks, tool.name) ? { ...tool, mark: marks[tool.name] ?? null } : tool,
    );
  });
}

function changeTools(
  user: UserScope,
  agent: string,
  id: string,
  health: Partial<Health>,
  change: (tools: RemoteTool[]) => RemoteTool[],
): Promise<Connector> {
  return untilUncontended(async () => {
    const stored = await requireConnector(user, agent, id);
    const tools = change((await user.records.get(ToolsRecord, toolsKey(agent, id)))?.value ?? []);
    // A long list is parsed above and written out below, so other work gets a turn in between.
    await setImmediate();
    const connector = { ...stored.value, ...health };
    const writes = [
      put(ConnectorRecord, stored.key, connector, { expect: unchanged(stored) }),
      put(ToolsRecord, toolsKey(agent, id), tools),
    ];
    return (await user.records.commit(writes)).ok ? connector : CONTENDED;
  });
}
