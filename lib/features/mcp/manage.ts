import { z } from 'zod';
import { AgentRecord, requireAgent, whileFree } from '../../core/accounts/agents.ts';
import { GrantRecord, grantsOf } from '../../core/gate/grants.ts';
import { putSkillsChanged } from '../../core/workspace/change-log.ts';
import { Fault } from '../../platform/fault.ts';
import { put, remove, unchanged } from '../../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../../platform/records.ts';
import { ports, type UserScope } from '../../platform/user-scope.ts';
import { Access, type Secrets } from './access.ts';
import {
  accessKey,
  type Connector,
  ConnectorId,
  ConnectorRecord,
  connectorCapability,
  connectorsOf,
  listConnectors,
  type RemoteTool,
  requireConnector,
  ToolsRecord,
  toolsKey,
  toolsOf,
} from './connector.ts';
import { pluginSkills } from './shelves.ts';
import { refresh } from './tool-list.ts';

const MAX_CONNECTORS = 20;

export const Token = z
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
      z.strictObject({ kind: z.literal('bearer'), token: Token }),
      z.strictObject({
        kind: z.literal('oauth'),
        clientId: Token.optional(),
        clientSecret: Token.optional(),
        scope: z.string().max(2000).optional(),
      }),
    ])
    .optional()
    .describe('The default is `none`'),
});

export async function addConnector(
  user: UserScope,
  agent: string,
  { id, url, auth = { kind: 'none' } }: z.infer<typeof NewConnector>,
  signal: AbortSignal,
): Promise<Connector> {
  const address = new URL(url);
  ports.outbound(user).check(address);
  if (auth.kind !== 'none') assertSafeForCredentials(user, address);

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
  await store(
    user,
    connector,
    { url, bearer: auth.kind === 'bearer' ? auth.token : undefined, ...oauth },
    [],
  );
  return refresh(user, agent, id, signal);
}

function assertSafeForCredentials(user: UserScope, address: URL): void {
  if (address.protocol === 'http:' && !ports.outbound(user).isListed(address))
    throw new Fault('invalid_request', 'url: credentials are sent only over https.');
}

/** Replaces a connector's token, or gives it its first. Its marks and permissions stay. */
export async function setToken(user: UserScope, agent: string, id: string, bearer: string): Promise<void> {
  await untilUncontended(async () => {
    const stored = await requireConnector(user, agent, id);
    if (stored.value.auth === 'oauth')
      throw new Fault('invalid_request', 'token: this connector signs in with OAuth.');
    assertSafeForCredentials(user, new URL(stored.value.origin));
    const access = await Access.open(user, stored.value);
    access.secrets = { ...access.secrets, bearer };
    const connector: Connector = { ...stored.value, auth: 'bearer' };
    const writes = [
      put(ConnectorRecord, stored.key, connector, { expect: unchanged(stored) }),
      await access.sealed(),
    ];
    return (await user.records.commit(writes)).ok || CONTENDED;
  });
  await user.records.shred(accessKey(agent, id));
}

/**
 * Gives a connector, with its tools as the owner has marked them, to another agent. OAuth tokens are not copied. A
 * refresh token may work only once, and a server that sees it twice may revoke the sign-in of both agents.
 */
export async function copyConnector(
  user: UserScope,
  agent: string,
  id: string,
  to: string,
): Promise<Connector> {
  const { value: source } = await requireConnector(user, agent, id);
  const [{ secrets }, tools] = await Promise.all([Access.open(user, source), toolsOf(user, source)]);
  const { url, bearer, scope, client } = secrets;
  const health = source.auth === 'oauth' && {
    problem: `The connector "${id}" needs its own sign-in for this agent.`,
    needsSignIn: true,
  };
  const copy = { ...source, ...health, agent: to, createdAt: user.clock.now() };
  // A client that we registered is left behind too, because a server may keep one sign-in for each client.
  const ownersClient = client && !('redirect_uris' in client) ? client : undefined;
  await store(user, copy, { url, bearer, scope, client: ownersClient }, tools);
  return copy;
}

async function store(
  user: UserScope,
  connector: Connector,
  secrets: Secrets,
  tools: RemoteTool[],
): Promise<void> {
  const { agent, id } = connector;
  await untilUncontended(async () => {
    const [free, known] = await Promise.all([whileFree(user, agent), listConnectors(user, agent)]);
    if (known.some(({ value }) => value.id === id))
      throw new Fault('already_exists', `The connector "${id}" exists already.`);
    if (known.length >= MAX_CONNECTORS)
      throw new Fault('limit_reached', `An agent can have ${MAX_CONNECTORS} connectors. Remove one first.`);
    const writes = [
      free,
      put(ConnectorRecord, connectorsOf(agent) + id, connector, { expect: 'absent' }),
      put(ToolsRecord, toolsKey(agent, id), tools),
      await new Access(user, connector, secrets).sealed(),
    ];
    return (await user.records.commit(writes)).ok || CONTENDED;
  });
}

/** The connector's level and standing permissions are removed too, so that a new one of the same name inherits none. */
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
    const writes = [
      put(AgentRecord, record.key, { ...record.value, levels }, { expect: unchanged(record) }),
      ...gone,
      putSkillsChanged(),
    ];
    return (await user.records.commit(writes)).ok || CONTENDED;
  });

  await Promise.all([toolsKey(agent, id), accessKey(agent, id)].map((one) => user.records.shred(one)));
}
