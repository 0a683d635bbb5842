import { SignJWT } from 'jose';
import { DAY, SECOND } from '../clock.ts';
import { Fault } from '../fault.ts';
import type { Identity } from '../platform.ts';
import { remembering, UserId, verifyToken } from '../tokens.ts';
import { keyFile } from './key-file.ts';

const ISSUER = 'wakeful-local';

export function localIdentity(home: string): Identity {
  const key = signingKey(home);
  return {
    verify: remembering((token) => verifyToken(token, () => key, { issuer: ISSUER, algorithms: ['HS256'] })),
  };
}

export async function signLocalToken(
  home: string,
  user: string,
  days: number,
  claims: Record<string, unknown> = {},
): Promise<string> {
  if (!UserId.safeParse(user).success) {
    throw new Fault('invalid_request', 'A user id takes 1 to 255 printable characters.');
  }
  return new SignJWT(claims)
    .setProtectedHeader({ alg: 'HS256' })
    .setIssuer(ISSUER)
    .setSubject(user)
    .setIssuedAt()
    .setExpirationTime(Math.floor((Date.now() + days * DAY) / SECOND))
    .sign(signingKey(home));
}

function signingKey(home: string): Buffer {
  return keyFile(home, 'signing.key', 'old tokens stop working');
}
