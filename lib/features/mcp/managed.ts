import { z } from 'zod';
import { whileFree } from '../../core/accounts/agents.ts';
import type { AgentContext } from '../../core/runs/contexts.ts';
import type { Settings } from '../../core/runs/settings.ts';
import { vaultOf } from '../../core/secrets/vault.ts';
import { DAY, MINUTE, SECOND } from '../../platform/clock.ts';
import { jsonText } from '../../platform/environment.ts';
import { Fault, isFault } from '../../platform/fault.ts';
import { derivedId } from '../../platform/ids.ts';
import { put, type Stored } from '../../platform/record-type.ts';
import {
  AccessRecord,
  accessKey,
  type Connector,
  ConnectorId,
  ConnectorRecord,
  connectorsOf,
  Mark,
  ToolsRecord,
  toolsKey,
  toolsOf,
} from './connector.ts';
import { healthAfter } from './health.ts';
import { listTools } from './listing.ts';
import { removeConnector } from './manage.ts';
import { withSession } from './session.ts';

/** A turn waits for the list, so it gets less time than an owner's own connector does. */
const LIST_MS = 5 * SECOND;
const RETRY_MS = 5 * MINUTE;

const TenantConnector = z.strictObject({
  id: ConnectorId,
  url: z.url().max(2000),
  tools: z.record(z.string(), Mark).default({}),
});
type TenantConnector = z.infer<typeof TenantConnector>;

export const ConnectorSettings = z.object({
  WAKEFUL_CONNECTORS: jsonText.pipe(z.array(TenantConnector).max(10)).default([]),
});

/**
 * Gives an agent the tenant's connectors as records of its own, so that the gate and the app treat them as any other.
 * Their tools are listed again each day. A connector that the owner added under the same id is left alone. Returns
 * whether anything has changed.
 */
export async function syncManaged(
  context: AgentContext & { settings: Settings; signal: AbortSignal },
  known: Stored<Connector>[],
): Promise<boolean> {
  const { user, agent, settings } = context;
  const wanted = settings.of(ConnectorSettings).WAKEFUL_CONNECTORS;
  const withdrawn = known.filter(({ value }) => value.managed && !wanted.some(({ id }) => id === value.id));
  for (const { value } of withdrawn) await removeConnector(user, agent, value.id);

  const isDue = (one: TenantConnector) => {
    const found = known.find(({ value }) => value.id === one.id)?.value;
    if (!found?.managed) return !found;
    return (
      found.managed.digest !== digestOf(one) ||
      user.clock.now() - found.managed.listedAt >= (found.problem ? RETRY_MS : DAY)
    );
  };
  const due = wanted.filter(isDue);
  await Promise.all(
    due.map((one) => provide(context, one, known.find(({ value }) => value.id === one.id)?.value)),
  );
  return withdrawn.length + due.length > 0;
}

const digestOf = (connector: TenantConnector) => derivedId(JSON.stringify(connector));

async function provide(
  { user, agent, signal }: AgentContext & { signal: AbortSignal },
  given: TenantConnector,
  before: Connector | undefined,
): Promise<void> {
  const [{ id, url, tools: marks }, now] = [given, user.clock.now()];
  const managed = { digest: digestOf(given), listedAt: now };
  const connector: Connector = {
    id,
    agent,
    origin: new URL(url).origin,
    auth: 'none',
    problem: null,
    managed,
    createdAt: before?.createdAt ?? now,
  };
  const sealed = await vaultOf(user).seal(JSON.stringify({ url }));
  await user.records.commit([await whileFree(user, agent), put(AccessRecord, accessKey(agent, id), sealed)]);

  const found = await withSession(user, connector, { signal, ms: LIST_MS }, listTools).catch(
    (error: unknown) =>
      isFault(error, 'connector_failed', 'address_refused', 'invalid_settings')
        ? error
        : Promise.reject(error),
  );
  if (found instanceof Fault)
    user.log('error', 'connector.unlisted', { agent, connector: id, code: found.code });
  const listed = found instanceof Fault ? await toolsOf(user, connector) : found;
  const tools = listed.map((tool) => ({
    ...tool,
    mark: (Object.hasOwn(marks, tool.name) && marks[tool.name]) || null,
  }));
  await user.records.commit([
    await whileFree(user, agent),
    put(ConnectorRecord, connectorsOf(agent) + id, {
      ...connector,
      ...healthAfter(found instanceof Fault ? found : undefined),
    }),
    put(ToolsRecord, toolsKey(agent, id), tools),
  ]);
}
