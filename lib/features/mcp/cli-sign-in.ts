import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { connect, Refused } from '../../cli/client.ts';
import type { ConnectorDetail } from '../../client/index.ts';
import type { Environment } from '../../platform/environment.ts';
import { messageOf } from '../../platform/fault.ts';

/** Catches the redirect on a loopback port, as RFC 8252 advises for a native app. Port 0 means any free port. */
export async function signIn(
  environment: Environment,
  connector: { agent: string; id: string },
  port: number,
): Promise<ConnectorDetail> {
  const client = connect(environment);
  const server = createServer().listen(port, '127.0.0.1');
  try {
    await once(server, 'listening').catch((error: unknown) => {
      throw new Refused(`The sign-in cannot come back to port ${port}: ${messageOf(error)}.`);
    });
    const address = server.address();
    const redirectUri = `http://127.0.0.1:${typeof address === 'object' ? address?.port : ''}/callback`;
    const { authorizationUrl } = await client.call('POST /v1/agents/{agent}/connectors/{id}/authorize', {
      ...connector,
      json: { redirectUri },
    });
    console.error(`Open this page, and sign in:\n${authorizationUrl}`);

    const { code, state = '', iss, error } = await redirectTo(server, redirectUri);
    if (!code) throw new Refused(`The sign-in was refused: ${JSON.stringify(error ?? 'no code came back')}.`);
    return await client.call('POST /v1/agents/{agent}/connectors/{id}/callback', {
      ...connector,
      json: { code, state, iss },
    });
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
