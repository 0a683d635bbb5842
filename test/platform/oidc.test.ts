import { generateKeyPair, SignJWT } from 'jose';
import { expect, onTestFinished, test, vi } from 'vitest';
import { oidcIdentity } from '../../lib/platform/tokens.ts';
import { startIssuer } from '../support/issuer.ts';

async function signIn() {
  const issuer = await startIssuer();
  return { issuer, identity: oidcIdentity({ issuer: issuer.url, audiences: ['web', 'app'] }) };
}

test('an access token and an ID token both name their user', async () => {
  const { issuer, identity } = await signIn();
  expect(await identity.verify(await issuer.token({ sub: 'one' }))).toMatchObject({ sub: 'one' });
  expect(
    await identity.verify(await issuer.token({ sub: 'auth0|two', client_id: undefined, aud: ['web', 'x'] })),
  ).toMatchObject({ sub: 'auth0|two' });
});

test.each([
  ['token_expired', 'that has expired', ({ token }) => token({ sub: 'a', exp: 1 })],
  ['token_invalid', 'that never expires', ({ token }) => token({ sub: 'a', exp: undefined })],
  ['token_invalid', 'with no user', ({ token }) => token({ sub: '' })],
  ['token_invalid', 'for another client', ({ token }) => token({ sub: 'a', client_id: 'other' })],
  ['token_invalid', 'for another audience', ({ token }) => token({ sub: 'a', aud: 'other-api' })],
  ['token_invalid', 'from another issuer', ({ token, url }) => token({ sub: 'a', iss: `${url}2` })],
  [
    'token_invalid',
    'signed by another key',
    async ({ token }) => token({ sub: 'a' }, (await generateKeyPair('RS256')).privateKey),
  ],
  [
    'token_invalid',
    'signed with a shared secret',
    ({ url }) =>
      new SignJWT({ sub: 'a', iss: url }).setProtectedHeader({ alg: 'HS256' }).sign(Buffer.alloc(32)),
  ],
])('%s is the answer to a token %s', async (code, _, make) => {
  const { issuer, identity } = await signIn();
  await expect(identity.verify(await make(issuer))).rejects.toMatchObject({ code });
});

test('an issuer that is down is an outage, not a bad token, and is asked again', async () => {
  const { issuer, identity } = await signIn();
  const token = await issuer.token({ sub: 'a' });
  issuer.down = true;
  await expect(identity.verify(token)).rejects.toMatchObject({ code: 'unavailable' });

  issuer.down = false;
  expect(await identity.verify(token)).toMatchObject({ sub: 'a' });
});

test('a token that has been accepted is still refused once it expires', async () => {
  const { issuer, identity } = await signIn();
  const exp = Math.floor(Date.now() / 1000) + 30;
  const token = await issuer.token({ sub: 'a', exp });
  expect(await identity.verify(token)).toMatchObject({ sub: 'a' });

  vi.setSystemTime(exp * 1000);
  onTestFinished(() => void vi.useRealTimers());

  await expect(identity.verify(token)).rejects.toMatchObject({ code: 'token_expired' });
});
