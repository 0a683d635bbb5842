import { randomBytes } from 'node:crypto';
import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SignJWT } from 'jose';
import { DAY, SECOND } from '../clock.ts';
import { Fault, systemCodeOf } from '../fault.ts';
import type { Identity } from '../platform.ts';
import { UserId, verifyToken } from '../tokens.ts';

const ISSUER = 'wakeful-local';
const KEY_BYTES = 32;

export function localIdentity(home: string): Identity {
  const key = signingKey(home);
  return {
    verify: async (token) =>
      (await verifyToken(token, () => key, { issuer: ISSUER, algorithms: ['HS256'] })).sub,
  };
}

export async function signLocalToken(home: string, user: string, days: number): Promise<string> {
  if (!UserId.safeParse(user).success) {
    throw new Fault('invalid_request', 'A user id takes 1 to 255 printable characters.');
  }
  return new SignJWT({})
    .setProtectedHeader({ alg: 'HS256' })
    .setIssuer(ISSUER)
    .setSubject(user)
    .setIssuedAt()
    .setExpirationTime(Math.floor((Date.now() + days * DAY) / SECOND))
    .sign(signingKey(home));
}

function signingKey(home: string): Buffer {
  const file = join(home, 'signing.key');
  if (!existsSync(file)) createKey(home, file);
  const key = readFileSync(file);
  if (key.length >= KEY_BYTES) return key;
  throw new Fault(
    'invalid_settings',
    `${file} is damaged. Delete it to make a new key; old tokens stop working.`,
  );
}

/** The server and `wakeful token` may race here. Linking publishes a whole key or none. */
function createKey(home: string, file: string): void {
  const staged = `${file}.${process.pid}`;
  mkdirSync(home, { recursive: true, mode: 0o700 });
  writeFileSync(staged, randomBytes(KEY_BYTES), { mode: 0o600, flush: true });
  try {
    linkSync(staged, file);
  } catch (error) {
    if (systemCodeOf(error) !== 'EEXIST') throw error;
  } finally {
    rmSync(staged);
  }
}
