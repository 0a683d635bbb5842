import { connect, Refused } from '../../cli/client.ts';
import { type AgentOptions, columns, print } from '../../cli/print.ts';
import { secretIn } from '../../cli/secret-in.ts';
import type { ConnectorDetail, Input } from '../../client/index.ts';
import type { Environment } from '../../platform/environment.ts';
import { signIn } from './cli-sign-in.ts';

type Auth = NonNullable<Input<'POST /v1/agents/{agent}/connectors'>['json']['auth']>;
type Mark = NonNullable<
  NonNullable<Input<'PATCH /v1/agents/{agent}/connectors/{id}'>['json']['tools']>[string]
>;

export type Effect = Mark['effect'];

export async function listConnectors(environment: Environment, options: AgentOptions): Promise<void> {
  const page = await connect(environment).list(
    'GET /v1/agents/{agent}/connectors',
    { agent: options.agent },
    100,
  );
  const rows = page.items.map(({ id, origin, auth, problem }) => [id, origin, auth, problem ?? '']);
  print(options, page, rows.length > 0 ? columns(rows) : ['There are no connectors.']);
}

interface AuthFlags {
  tokenFrom?: string;
  oauth: boolean;
  clientId?: string;
  clientSecretFrom?: string;
  scope?: string;
}

interface SignInFlags {
  redirectPort?: number;
}

function authOf(environment: Environment, flags: AuthFlags): Auth {
  const { tokenFrom, clientId, clientSecretFrom, scope } = flags;
  const isOauth = flags.oauth || [clientId, clientSecretFrom, scope].some(Boolean);
  if (tokenFrom && isOauth) throw new Refused('Give --token-from or --oauth, not both.');
  if (clientSecretFrom && !clientId) throw new Refused('--client-secret-from needs --client-id.');
  if (tokenFrom) return { kind: 'bearer', token: secretIn(environment, tokenFrom, '--token-from') };
  const clientSecret = clientSecretFrom && secretIn(environment, clientSecretFrom, '--client-secret-from');
  return isOauth ? { kind: 'oauth', clientId, clientSecret, scope } : { kind: 'none' };
}

export async function addConnector(
  environment: Environment,
  id: string,
  url: string,
  flags: AuthFlags & SignInFlags,
  options: AgentOptions,
): Promise<void> {
  const auth = authOf(environment, flags);
  const added = await connect(environment).call('POST /v1/agents/{agent}/connectors', {
    agent: options.agent,
    json: { id, url, auth },
  });
  return auth.kind === 'oauth'
    ? signInToConnector(environment, id, flags, options)
    : printConnector(options, added);
}

export async function copyConnector(
  environment: Environment,
  id: string,
  flags: SignInFlags & { to: string },
  options: AgentOptions,
): Promise<void> {
  const copy = await connect(environment).call('POST /v1/agents/{agent}/connectors/{id}/copy', {
    agent: options.agent,
    id,
    json: { to: flags.to },
  });
  return copy.auth === 'oauth'
    ? signInToConnector(environment, id, flags, { ...options, agent: flags.to })
    : printConnector(options, copy);
}

export async function showConnector(
  environment: Environment,
  id: string,
  options: AgentOptions,
): Promise<void> {
  printConnector(
    options,
    await connect(environment).call('POST /v1/agents/{agent}/connectors/{id}/refresh', {
      agent: options.agent,
      id,
    }),
  );
}

export async function markTools(
  environment: Environment,
  id: string,
  { names, effect, trusted }: { names: string[]; effect: Effect; trusted: boolean },
  options: AgentOptions,
): Promise<void> {
  const mark: Mark = { effect, output: trusted ? 'trusted' : 'untrusted' };
  const tools = Object.fromEntries(names.map((name) => [name, mark]));
  printConnector(
    options,
    await connect(environment).call('PATCH /v1/agents/{agent}/connectors/{id}', {
      agent: options.agent,
      id,
      json: { tools },
    }),
  );
}

export async function removeConnector(
  environment: Environment,
  id: string,
  options: AgentOptions,
): Promise<void> {
  await connect(environment).call('DELETE /v1/agents/{agent}/connectors/{id}', { agent: options.agent, id });
  print(options, { id }, [`Removed ${id}.`]);
}

export async function signInToConnector(
  environment: Environment,
  id: string,
  { redirectPort = 0 }: SignInFlags,
  options: AgentOptions,
): Promise<void> {
  printConnector(options, await signIn(environment, { agent: options.agent, id }, redirectPort));
}

function printConnector(options: AgentOptions, connector: ConnectorDetail): void {
  const tools = connector.tools.flatMap(({ name, mark, description }) => [
    `${name} (${mark ? `${mark.effect}, ${mark.output} output` : 'not marked'})`,
    `  ${description.replace(/\s+/g, ' ')}`,
  ]);
  print(options, connector, [
    `${connector.id} at ${connector.origin}`,
    ...(connector.problem ? [connector.problem] : []),
    ...tools,
    // An older server does not send `unusableTools`.
    ...(connector.unusableTools ?? []).map(({ name, problem }) => `${name} cannot be used. ${problem}`),
    ...(connector.tools.some(({ mark }) => !mark)
      ? [
          '',
          'A tool that is not marked has an untrusted description, so a chat that looks it up must ask before it sends. See `wakeful connectors mark --help`.',
        ]
      : []),
  ]);
  if (connector.problem) process.exitCode = 1;
}
