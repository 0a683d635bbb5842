import * as oauth from 'oauth4webapi';
import { Client, type Issuer, Unreachable } from '../../lib/client/index.ts';
import { openKept, suspendKept } from './kept.ts';
import { goHome, HOME } from './place.ts';
import { State } from './state.ts';
import { stored } from './stored.ts';

interface Tokens {
  access: string;
  refresh?: string;
}

const tokens = stored<Tokens>('tokens');
const attempt = stored<{ verifier: string; state: string }>('sign-in', 'sessionStorage');
const lastUser = stored<string>('last-user');
const askAgain = stored<boolean>('ask-again');

/** The user's id, while they are signed in. */
export const signedIn = new State<string | undefined>(undefined);

/** Whether the server has refused the token of someone who was signed in. */
export const hasExpired = new State(false);

/** Undefined where tokens are local. */
export const findIssuer = async () =>
  (await new Client({ url: HOME, retryDelaysMs: [] }).call('GET /sign-in')).oidc;

function subjectOf(token = ''): string | undefined {
  try {
    return JSON.parse(atob(token.split('.')[1]?.replaceAll('-', '+').replaceAll('_', '/') ?? '')).sub;
  } catch {
    return undefined;
  }
}

async function keep(given: Tokens | undefined): Promise<void> {
  const user = subjectOf(given?.access);
  // One user's notifications must not go on to the next.
  if (user && user !== lastUser.get()) void unsubscribe();
  if (user && lastUser.get() && user !== lastUser.get()) goHome();
  if (user) lastUser.set(user);
  hasExpired.set(!given);
  tokens.set(given);
  await followTokens();
}

/** Opens what the device keeps for the user whose token it holds. With no token, it keeps nothing. */
export async function followTokens(): Promise<void> {
  const user = subjectOf(tokens.get()?.access);
  if (user && user === signedIn.value) return;
  signedIn.set(undefined);
  await (user ? openKept(user) : suspendKept());
  signedIn.set(user);
}

// Another tab has signed someone in or out.
addEventListener('storage', ({ key }) => (key === null || key === 'wakeful.tokens') && followTokens());

export async function signInWithToken(access: string): Promise<void> {
  await new Client({ url: HOME, token: access }).call('GET /v1/me');
  await keep({ access });
}

export async function startSignIn({
  authorizationEndpoint = '',
  clientId,
  scopes,
  audience,
}: Issuer): Promise<void> {
  const [verifier, state] = [oauth.generateRandomCodeVerifier(), oauth.generateRandomState()];
  attempt.set({ verifier, state });
  const url = new URL(authorizationEndpoint);
  const query = {
    response_type: 'code',
    client_id: clientId,
    redirect_uri: HOME,
    scope: ['openid', ...scopes].join(' '),
    code_challenge: await oauth.calculatePKCECodeChallenge(verifier),
    code_challenge_method: 'S256',
    state,
    ...(audience && { audience }),
    // The issuer may still know whoever signed out.
    ...(askAgain.get() && { prompt: 'login' }),
  };
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
  location.assign(url);
}

/** Takes a token from the address: the link that the local server prints, or the issuer's answer. */
export async function finishSignIn({ hash, searchParams }: URL): Promise<void> {
  const [, linked] = /^#token=(.+)/.exec(hash) ?? [];
  const begun = attempt.get();
  if (!linked && !(begun && searchParams.has('state'))) return;
  const issuer = await findIssuer();
  // With an issuer, such a link could sign somebody in to a stranger's account.
  if (linked && !issuer) await signInWithToken(linked);
  if (linked || !issuer || !begun) return;
  attempt.set(undefined);
  const { server, client, options } = partiesOf(issuer);
  const answer = oauth.validateAuthResponse(server, client, searchParams, begun.state);
  const response = await oauth.authorizationCodeGrantRequest(
    server,
    client,
    oauth.None(),
    answer,
    HOME,
    begun.verifier,
    options,
  );
  const { access_token, refresh_token } = await oauth.processAuthorizationCodeResponse(
    server,
    client,
    response,
  );
  askAgain.set(undefined);
  await keep({ access: access_token, refresh: refresh_token });
}

export async function currentToken(refused?: string): Promise<string | undefined> {
  // A refresh token may be good only once, and every tab has the same.
  if (refused) await (navigator.locks?.request('wakeful.refresh', () => renew(refused)) ?? renew(refused));
  const access = tokens.get()?.access;
  // Another tab may have signed somebody else in, and a request that this one has begun is not theirs.
  return subjectOf(access) === signedIn.value ? access : undefined;
}

async function renew(refused: string): Promise<void> {
  const { access, refresh } = tokens.get() ?? {};
  if (access !== refused) return;
  const issuer = refresh ? await findIssuer() : undefined;
  if (!issuer || !refresh) return keep(undefined);
  const { server, client, options } = partiesOf(issuer);
  const response = await oauth
    .refreshTokenGrantRequest(server, client, oauth.None(), refresh, options)
    .catch(() => undefined);
  if (!response || response.status >= 500) throw new Unreachable('The sign-in service does not answer.');
  const renewed = await oauth.processRefreshTokenResponse(server, client, response).catch(() => undefined);
  await keep(renewed && { access: renewed.access_token, refresh: renewed.refresh_token ?? refresh });
}

function partiesOf({ issuer, clientId, tokenEndpoint }: Issuer) {
  return {
    server: { issuer, token_endpoint: tokenEndpoint },
    client: { client_id: clientId },
    options: { [oauth.allowInsecureRequests]: location.protocol === 'http:' },
  };
}

/** At the issuer too, or the next person to tap Sign in would be let in as this one. */
export async function signOut(): Promise<void> {
  const [issuer] = await Promise.all([findIssuer().catch(() => undefined), unsubscribe(), suspendKept()]);
  for (const key of Object.keys(localStorage)) if (key.startsWith('wakeful.')) localStorage.removeItem(key);
  askAgain.set(true);
  if (!issuer?.endSessionEndpoint) return location.replace(HOME);
  const url = new URL(issuer.endSessionEndpoint);
  // Cognito has a name of its own for the way back.
  for (const name of ['post_logout_redirect_uri', 'logout_uri']) url.searchParams.set(name, HOME);
  url.searchParams.set('client_id', issuer.clientId);
  location.replace(url);
}

/** The next push to this browser is refused, and the server then removes the device. */
export async function unsubscribe(): Promise<void> {
  const registration = await navigator.serviceWorker?.getRegistration().catch(() => undefined);
  await registration?.pushManager
    ?.getSubscription()
    .then((made) => made?.unsubscribe())
    .catch(() => undefined);
}
