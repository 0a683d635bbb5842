import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { ConnectorDetail, Input } from '../client/index.ts';
import type { Environment } from '../platform/environment.ts';
import { connect, Refused } from './client.ts';
import { type AgentOptions, columns, print } from './print.ts';

type Auth = NonNullable<Input<'POST /v1/agents/{agent}/connectors'>['json']['auth']>;
type Mark = NonNullable<Input<'PATCH /v1/agents/{agent}/connectors/{id}'>['json']['tools'][string]>;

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

/** A token is read from the environment, because a command line is seen by other processes and kept in history. */
export async function addConnector(
  environment: Environment,
  id: string,
  url: string,
  { tokenFrom, oauth }: { tokenFrom?: string; oauth: boolean },
  options: AgentOptions,
): Promise<void> {
  const token = tokenFrom && environment[tokenFrom];
  if (tokenFrom && oauth) throw new Refused('Give --token-from or --oauth, not both.');
  // It may be the token itself, given by mistake.
  if (tokenFrom && !token)
    throw new Refused('--token-from takes the name of a variable, and that one is not set.');
  const auth: Auth = token ? { kind: 'bearer', token } : { kind: oauth ? 'oauth' : 'none' };
  const added = await connect(environment).call('POST /v1/agents/{agent}/connectors', {
    agent: options.agent,
    json: { id, url, auth },
  });
  return auth.kind === 'oauth' ? signInToConnector(environment, id, options) : printConnector(options, added);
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

/** Catches the redirect on a loopback port, as RFC 8252 has a native app do. */
export async function signInToConnector(
  environment: Environment,
  id: string,
  options: AgentOptions,
): Promise<void> {
  const client = connect(environment);
  const server = createServer().listen(0, '127.0.0.1');
  try {
    await once(server, 'listening');
    const address = server.address();
    const redirectUri = `http://127.0.0.1:${typeof address === 'object' ? address?.port : ''}/callback`;
    const { authorizationUrl } = await client.call('POST /v1/agents/{agent}/connectors/{id}/authorize', {
      agent: options.agent,
      id,
      json: { redirectUri },
    });
    console.error(`Open this page, and sign in:\n${authorizationUrl}`);
    const { code, state = '', iss, error } = await redirectTo(server, redirectUri);
    if (!code) throw new Refused(`The sign-in was refused: ${JSON.stringify(error ?? 'no code came back')}.`);
    printConnector(
      options,
      await client.call('POST /v1/agents/{agent}/connectors/{id}/callback', {
        agent: options.agent,
        id,
        json: { code, state, iss },
      }),
    );
  } finally {
    server.close().closeAllConnections();
  }
}

/** The parameters of the first request for this address. */
function redirectTo(server: Server, redirectUri: string): Promise<Record<string, string | undefined>> {
  return new Promise((resolve) => {
    server.on('request', ({ url = '' }, response) => {
      const { pathname, searchParams } = new URL(url, redirectUri);
      response
        .setHeader('content-type', 'text/plain')
        .end(
          'You can go back to the terminal.',
          () => pathname === '/callback' && resolve(Object.fromEntries(searchParams)),
        );
    });
  });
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
    ...(connector.tools.some(({ mark }) => !mark)
      ? [
          '',
          'A tool that is not marked has an untrusted description, so a chat that looks it up must ask before it sends. See `wakeful connectors mark --help`.',
        ]
      : []),
  ]);
  if (connector.problem) process.exitCode = 1;
}
