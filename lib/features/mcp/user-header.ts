import type { FetchLike } from '@modelcontextprotocol/client';
import { SignJWT } from 'jose';
import { secretNamed } from '../../core/secrets/feature-secret.ts';
import { Fault } from '../../platform/fault.ts';
import { ports, type UserScope } from '../../platform/user-scope.ts';
import type { Connector } from './connector.ts';

export const CONNECTOR_KEY = secretNamed('WAKEFUL_CONNECTOR_KEY');

const MIN_KEY_CHARS = 32;

/** Tells a connector of the tenant's which user calls, in a token that is good for that origin and for five minutes. */
export function namingUser(user: UserScope, { agent, origin }: Connector, fetch: FetchLike): FetchLike {
  return async (url, init = {}) => {
    if (new URL(url).origin !== origin) return fetch(url, init);
    const key = (await ports.secrets(user).get(CONNECTOR_KEY)) ?? '';
    if (key.length < MIN_KEY_CHARS)
      throw new Fault(
        'invalid_settings',
        `${CONNECTOR_KEY.variable} must have at least ${MIN_KEY_CHARS} characters.`,
      );
    const token = await new SignJWT({ agent })
      .setProtectedHeader({ alg: 'HS256' })
      .setIssuer('wakeful')
      .setSubject(user.id)
      .setAudience(origin)
      .setIssuedAt()
      .setExpirationTime('5m')
      .sign(Buffer.from(key));
    return fetch(url, { ...init, headers: [...new Headers(init.headers), ['wakeful-user', token]] });
  };
}
