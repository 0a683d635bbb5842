import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { AgentRecord, requireAgent, whileFree } from '../../accounts/agents.ts';
import { connectorCapability } from '../../accounts/rights.ts';
import { SECOND, withDeadline } from '../../platform/clock.ts';
import { Fault, isFault } from '../../platform/fault.ts';
import { put, remove, unchanged } from '../../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../../platform/records.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { pluginSkills } from '../../skills/shelves.ts';
import { GrantRecord, grantsOf } from '../../trust/grants.ts';
import { putSkillsChanged } from '../../workspace/change-log.ts';
import { shortened } from '../../workspace/text.ts';
import { Access } from './access.ts';
import {
  accessKey,
  type Connector,
  ConnectorId,
  ConnectorRecord,
  connectorsOf,
  listConnectors,
  type Mark,
  type RemoteTool,
  requireConnector,
  ToolsRecord,
  toolsKey,
} from './connector.ts';
import { failureOf, guardedFetch, withSession } from './session.ts';

const MAX_CONNECTORS = 20;
const MAX_TOOLS = 1000;

/** Inside the time that the gateway gives a request. */
const SETUP_MS = 20 * SECOND;

const secret = z
  .string()
  .trim()
  .min(1)
  .max(8000)
  .regex(/^[!-~]*$/, 'must be printable ASCII with no spaces');

export const NewConnector = z.strictObject({
  id: ConnectorId,
  url: z.url().max(2000),
  auth: z
    .discriminatedUnion('kind', [
      z.strictObject({ kind: z.literal('none') }),
      z.strictObject({ kind: z.literal('bearer'), token: secret }),
      z.strictObject({
        kind: z.literal('oauth'),
        clientId: secret.optional(),
        clientSecret: secret.optional(),
        scope: z.string().max(2000).optional(),
      }),
    ])
    .default({ kind: 'none' }),
});

export async function addConnector(
  user: UserScope,
  agent: string,
  { id, url, auth }: z.infer<typeof NewConnector>,
  signal: AbortSignal,
): Promise<Connector> {
  const address = new URL(url);
  user.outbound.check(address);
  if (auth.kind !== 'none' && address.protocol === 'http:' && !user.outbound.isListed(address))
    throw new Fault('invalid_request', 'url: credentials are sent only over https.');
  const connector: Connector = {
    id,
    agent,
    origin: address.origin,
    auth: auth.kind,
    problem: null,
    createdAt: user.clock.now(),
  };
  const oauth = auth.kind === 'oauth' && {
    scope: auth.scope,
    client: auth.clientId ? { client_id: auth.clientId, client_secret: auth.clientSecret } : undefined,
  };
  const access = new Access(user, connector, {
    url,
    bearer: auth.kind === 'bearer' ? auth.token : undefined,
    ...oauth,
  });
  await untilUncontended(async () => {
    const [free, known] = await Promise.all([whileFree(user, agent), listConnectors(user, agent)]);
    if (known.some(({ value }) => value.id === id))
      throw new Fault('already_exists', `The connector "${id}" exists already.`);
    if (known.length >= MAX_CONNECTORS)
      throw new Fault('limit_reached', `An agent can have ${MAX_CONNECTORS} connectors. Remove one first.`);
    return (
      (
        await user.records.commit([
          free,
          put(ConnectorRecord, connectorsOf(agent) + id, connector, { expect: 'absent' }),
          await access.sealed(),
        ])
      ).ok || CONTENDED
    );
  });
  return refresh(user, agent, id, signal);
}

/** Lists the server's tools again. One whose description or schema has changed loses its mark. */
export async function refresh(
  user: UserScope,
  agent: string,
  id: string,
  signal: AbortSignal,
): Promise<Connector> {
  const found = await listTools(user, (await requireConnector(user, agent, id)).value, signal).catch(
    (error: unknown) => (isFault(error, 'connector_failed') ? error : Promise.reject(error)),
  );
  return changeTools(user, agent, id, found instanceof Fault ? found.message : null, (known) =>
    found instanceof Fault
      ? known
      : found.map((tool) => ({
          ...tool,
          mark: known.find((old) => isDeepStrictEqual({ ...old, mark: null }, tool))?.mark ?? null,
        })),
  );
}

function listTools(user: UserScope, connector: Connector, signal: AbortSignal): Promise<RemoteTool[]> {
  return withSession(user, connector, { signal, ms: SETUP_MS }, async (client, options, access) => {
    // With no cursor, the SDK reads every page.
    const { tools } = await client.listTools(undefined, options);
    if (tools.length > MAX_TOOLS) throw new Error(`it has over ${MAX_TOOLS} tools`);
    return tools.map(({ name, description = '', inputSchema }) => ({
      name,
      description: shortened(access.redact(description), 2000),
      inputSchema: JSON.parse(access.redact(JSON.stringify(inputSchema))),
      mark: null,
    }));
  });
}

export function markTools(
  user: UserScope,
  agent: string,
  id: string,
  marks: Record<string, Mark | null>,
): Promise<Connector> {
  return changeTools(user, agent, id, undefined, (tools) => {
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
  problem: string | null | undefined,
  change: (tools: RemoteTool[]) => RemoteTool[],
): Promise<Connector> {
  return untilUncontended(async () => {
    const stored = await requireConnector(user, agent, id);
    const tools = change((await user.records.get(ToolsRecord, toolsKey(agent, id)))?.value ?? []);
    const connector = problem === undefined ? stored.value : { ...stored.value, problem };
    const writes = [
      put(ConnectorRecord, stored.key, connector, { expect: unchanged(stored) }),
      put(ToolsRecord, toolsKey(agent, id), tools),
    ];
    return (await user.records.commit(writes)).ok ? connector : CONTENDED;
  });
}

/** Its level and standing permissions go first, so that a new connector of the same name inherits none. */
export async function removeConnector(user: UserScope, agent: string, id: string): Promise<void> {
  const { key } = await requireConnector(user, agent, id);
  for await (const grant of user.records.each(GrantRecord, grantsOf(agent))) {
    if (grant.value.tool.startsWith(`${id}/`)) await user.records.commit([remove(grant.key)]);
  }
  await pluginSkills(user, agent, id).purge('');
  await untilUncontended(async () => {
    const record = await requireAgent(user, agent);
    const levels = Object.fromEntries(
      Object.entries(record.value.levels ?? {}).filter(
        ([capability]) => capability !== connectorCapability(id),
      ),
    );
    const gone = [key, toolsKey(agent, id), accessKey(agent, id)].map((one) => remove(one));
    return (
      (
        await user.records.commit([
          put(AgentRecord, record.key, { ...record.value, levels }, { expect: unchanged(record) }),
          ...gone,
          putSkillsChanged(),
        ])
      ).ok || CONTENDED
    );
  });
  await Promise.all([toolsKey(agent, id), accessKey(agent, id)].map((one) => user.records.shred(one)));
}

/** Returns the page at which the owner signs in. The client that catches the redirect hands its code to `finishSignIn`. */
export async function startSignIn(
  user: UserScope,
  connector: Connector,
  redirectUri: string,
  signal: AbortSignal,
): Promise<string> {
  let page = '';
  await authorize(user, connector, signal, async (access, auth) => {
    const { tokens, client } = access.secrets;
    // A client that we registered is tied to its redirect address. The owner's own is not ours to replace.
    const registered = client && 'redirect_uris' in client && !client.redirect_uris.includes(redirectUri);
    access.secrets = {
      ...access.secrets,
      redirectUri,
      state: user.newId(),
      tokens: undefined,
      client: registered ? undefined : client,
    };
    await auth(
      access.oauth((url) => {
        page = url.href;
      }),
      {},
    );
    await access.save({ tokens });
  });
  if (!/^https?:/.test(page))
    throw new Fault('connector_failed', `The connector "${connector.id}" gave no web page to sign in at.`);
  return page;
}

export async function finishSignIn(
  user: UserScope,
  connector: Connector,
  given: { code: string; state: string; iss?: string },
  signal: AbortSignal,
): Promise<Connector> {
  await authorize(user, connector, signal, async (access, auth) => {
    if (given.state !== access.secrets.state)
      throw new Fault('invalid_request', 'state: it is not that of the sign-in that is under way.');
    await auth(access.oauth(), { authorizationCode: given.code, iss: given.iss });
    await access.save({ state: undefined, verifier: undefined });
  });
  return refresh(user, connector.agent, connector.id, signal);
}

type Auth = (
  provider: ReturnType<Access['oauth']>,
  options: { authorizationCode?: string; iss?: string },
) => Promise<unknown>;

async function authorize(
  user: UserScope,
  connector: Connector,
  shift: AbortSignal,
  work: (access: Access, auth: Auth) => Promise<void>,
): Promise<void> {
  if (connector.auth !== 'oauth')
    throw new Fault('invalid_request', `The connector "${connector.id}" does not use OAuth.`);
  const [sdk, access] = await Promise.all([
    import('@modelcontextprotocol/client'),
    Access.open(user, connector),
  ]);
  await withDeadline(shift, SETUP_MS, (signal) => {
    const shared = {
      serverUrl: access.secrets.url,
      scope: access.secrets.scope,
      fetchFn: guardedFetch(user, signal),
    };
    return work(access, (provider, options) =>
      sdk
        .auth(provider, { ...shared, ...options })
        .catch((error: unknown) => Promise.reject(failureOf(connector, access, error, signal.aborted))),
    );
  });
}
