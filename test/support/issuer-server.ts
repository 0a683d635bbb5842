import { once } from 'node:events';
import { createServer } from 'node:http';
import { exportJWK, generateKeyPair, SignJWT } from 'jose';

/** An OpenID Connect issuer on loopback, whose tokens are shaped like Cognito's access tokens. */
export async function openIssuer() {
  const { publicKey, privateKey } = await generateKeyPair('RS256');
  const keys = [{ ...(await exportJWK(publicKey)), kid: 'one', alg: 'RS256', use: 'sig' }];
  const server = createServer((request, response) => {
    const documents = {
      '/pool/.well-known/openid-configuration': { issuer: url, jwks_uri: `${url}/.well-known/jwks.json` },
      '/pool/.well-known/jwks.json': { keys },
    };
    response
      .writeHead(issuer.down ? 503 : 200)
      .end(issuer.down ? 'Down' : JSON.stringify(documents[request.url]));
  });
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
  const issuer = { url, token, down: false, stop: () => server.close().closeAllConnections() };
  return issuer;
}
