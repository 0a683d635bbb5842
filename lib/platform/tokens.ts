import { createRemoteJWKSet, errors, type JWTVerifyGetKey, jwtVerify } from 'jose';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { MINUTE, SECOND } from './clock.ts';
import { Fault } from './fault.ts';
import type { Claims, Identity } from './platform.ts';

/** A user id follows OpenID Connect's limit on `sub`. */
export const UserId = z.string().regex(/^[^\p{Cc}\p{Cs}]{1,255}$/u, 'must be 1 to 255 printable characters');

const Discovery = z.object({
  jwks_uri: z.url(),
  authorization_endpoint: z.url().optional(),
  token_endpoint: z.url().optional(),
  end_session_endpoint: z.url().optional(),
  scopes_supported: z.array(z.string()).default([]),
});
type Discovery = z.infer<typeof Discovery>;

const ASYMMETRIC = ['RS256', 'RS384', 'RS512', 'PS256', 'ES256', 'ES384', 'EdDSA'];

export interface OidcSettings {
  issuer: string;
  /** The ids of the app clients, or the API audiences, whose tokens are accepted. The first is the web app's id. */
  audiences: string[];
}

export function oidcIdentity({ issuer, audiences }: OidcSettings): Identity {
  let discovery: Discovery | undefined;
  let issuerKeys: JWTVerifyGetKey | undefined;
  const keys: JWTVerifyGetKey = async (header, token) => {
    try {
      discovery ??= await discover(issuer);
      issuerKeys ??= createRemoteJWKSet(new URL(discovery.jwks_uri));
      return await issuerKeys(header, token);
    } catch (cause) {
      if (cause instanceof errors.JWKSNoMatchingKey || cause instanceof errors.JWKSMultipleMatchingKeys)
        throw cause;
      throw new Fault('unavailable', "The identity provider's keys could not be fetched.", { cause });
    }
  };

  return {
    verify: remembering(async (token) => {
      const claims = await verifyToken(token, keys, { issuer, algorithms: ASYMMETRIC });
      // Cognito's access tokens have `client_id` and no `aud`.
      const named = [claims.aud ?? claims.client_id].flat();
      if (audiences.some((audience) => named.includes(audience))) return claims;
      throw new Fault('token_invalid', 'The token was issued for another application.');
    }),

    async signIn() {
      discovery ??= await discover(issuer).catch((cause: unknown) => {
        throw new Fault('unavailable', 'The identity provider did not answer.', { cause });
      });
      const { authorization_endpoint: authorizationEndpoint, token_endpoint: tokenEndpoint } = discovery;
      const scopes = discovery.scopes_supported.filter((scope) => scope === 'offline_access');
      return {
        issuer,
        clientId: audiences[0] ?? '',
        audience: audiences[1],
        authorizationEndpoint,
        tokenEndpoint,
        endSessionEndpoint: discovery.end_session_endpoint,
        scopes,
      };
    },
  };
}

async function discover(issuer: string): Promise<Discovery> {
  const url = `${issuer.replace(/\/$/, '')}/.well-known/openid-configuration`;
  const response = await fetch(url, { signal: AbortSignal.timeout(5 * SECOND) });
  return Discovery.parse(await response.json());
}

/** Checks a token's signature once a minute, and its expiry each time. */
export function remembering(verify: (token: string) => Promise<Claims>): Identity['verify'] {
  const verified = new LRUCache<string, Claims>({ max: 1000, ttl: MINUTE });
  return async (token) => {
    const known = verified.get(token);
    if (known?.exp && Date.now() < known.exp * SECOND) return known;
    const claims = await verify(token);
    verified.set(token, claims);
    return claims;
  };
}

/** Expiry is judged in real time, so moving a simulated clock signs nobody out. */
export async function verifyToken(
  token: string,
  keys: JWTVerifyGetKey,
  expected: { issuer: string; algorithms: string[] },
): Promise<Claims> {
  try {
    const { payload } = await jwtVerify(token, keys, { ...expected, requiredClaims: ['exp', 'sub'] });
    const user = UserId.safeParse(payload.sub);
    if (!user.success) throw new Fault('token_invalid', 'The token names no valid user.');
    return { ...payload, sub: user.data };
  } catch (cause) {
    if (cause instanceof errors.JWTExpired)
      throw new Fault('token_expired', 'The token has expired.', { cause });
    if (!(cause instanceof errors.JOSEError)) throw cause;
    throw new Fault('token_invalid', `The token is not valid: ${cause.message}.`, { cause });
  }
}
