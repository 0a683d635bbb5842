import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { exportJWK, generateKeyPair, SignJWT } from 'jose';

/** An OpenID Connect issuer on loopback, whose tokens are shaped like Cognito's access tokens. */
export async function openIssuer() {
  const { publicKey, privateKey } = await generateKeyPair('RS256');
  const keys = [{ ...(await exportJWK(publicKey)), kid: 'one', alg: 'RS256', use: 'sig' }];
  let challenge;
  const server = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, url);
    const endpoints = {
      authorization_endpoint: `${url}/authorize`,
      token_endpoint: `${url}/token`,
      end_session_endpoint: `${url}/logout`,
    };
    const documents = {
      '/pool/.well-known/openid-configuration': {
        issuer: url,
        jwks_uri: `${url}/.well-known/jwks.json`,
        ...endpoints,
      },
      '/pool/.well-known/jwks.json': { keys },
    };
    if (pathname === '/pool/logout') {
      issuer.grants.length = 0;
      return response.writeHead(302, { location: searchParams.get('logout_uri') }).end();
    }
    if (pathname === '/pool/authorize') {
      challenge = searchParams.get('code_challenge');
      const location = `${searchParams.get('redirect_uri')}?code=good&state=${searchParams.get('state')}`;
      return response.writeHead(302, { location }).end();
    }
    const json = documents[pathname] ?? (await grant(new URLSearchParams(await text(request))));
    const headers = { 'content-type': 'application/json', 'access-control-allow-origin': '*' };
    response
      .writeHead(issuer.down ? 503 : json.error ? 400 : 200, headers)
      .end(issuer.down ? 'Down' : JSON.stringify(json));
  });
  /** The first token has expired already, and a refresh token is good once. */
  const grant = async (form) => {
    const isFirst = form.get('grant_type') === 'authorization_code';
    const isProved = isFirst
      ? createHash('sha256').update(form.get('code_verifier')).digest('base64url') === challenge
      : form.get('refresh_token') === `refresh${issuer.grants.length}`;
    if (!isProved) return { error: 'invalid_grant' };
    const refresh_token = `refresh${issuer.grants.push(form.get('grant_type'))}`;
    return {
      token_type: 'Bearer',
      refresh_token,
      access_token: await token({ sub: 'alice', ...(isFirst && { exp: 1 }) }),
    };
  };
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}/pool`;
  const token = (claims, key = privateKey) =>
    new SignJWT({
      iss: url,
      client_id: 'app',
      token_use: 'access',
      exp: Math.floor(Date.now() / 1000) + 86_400,
      ...claims,
    })
      .setProtectedHeader({ alg: 'RS256', kid: 'one' })
      .sign(key);
  const issuer = { url, token, grants: [], down: false, stop: () => server.close().closeAllConnections() };
  return issuer;
}
