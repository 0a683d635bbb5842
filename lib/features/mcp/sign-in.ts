import { withDeadline } from '../../platform/clock.ts';
import { Fault } from '../../platform/fault.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { Access } from './access.ts';
import type { Connector } from './connector.ts';
import { failureOf } from './failure.ts';
import { guardedFetch } from './guarded-fetch.ts';
import { refresh, SETUP_MS } from './tool-list.ts';

/**
 * Returns the page at which the owner signs in. The client that catches the redirect hands its code to
 * `finishSignIn`.
 */
export async function startSignIn(
  user: UserScope,
  connector: Connector,
  redirectUri: string,
  signal: AbortSignal,
): Promise<string> {
  let page = '';
  await authorize(user, connector, signal, async (access, auth) => {
    const { tokens, client } = access.secrets;
    // An OAuth client that we registered is tied to its redirect address. A client that the owner gave is
    // never replaced.
    const mustRegisterAgain =
      client && 'redirect_uris' in client && !client.redirect_uris.includes(redirectUri);
    access.secrets = {
      ...access.secrets,
      redirectUri,
      state: user.newId(),
      tokens: undefined,
      client: mustRegisterAgain ? undefined : client,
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
  deadline: AbortSignal,
  work: (access: Access, auth: Auth) => Promise<void>,
): Promise<void> {
  if (connector.auth !== 'oauth')
    throw new Fault('invalid_request', `The connector "${connector.id}" does not use OAuth.`);

  const [sdk, access] = await Promise.all([
    import('@modelcontextprotocol/client'),
    Access.open(user, connector),
  ]);
  await withDeadline(deadline, SETUP_MS, (signal) => {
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
