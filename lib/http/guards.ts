import type { Context, MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { claimPlan } from '../core/accounts/plans.ts';
import type { ApiEnv } from '../core/feature.ts';
import type { Settings } from '../core/runs/settings.ts';
import { MAX_FILE_BYTES } from '../core/workspace/workspace.ts';
import { Fault } from '../platform/fault.ts';
import type { Platform } from '../platform/platform.ts';
import { userScope } from '../platform/user-scope.ts';

export function bearerIn(c: Context): string {
  const token = /^Bearer +(\S+)$/i.exec(c.req.header('authorization') ?? '')?.[1];
  if (token) return token;
  throw new Fault('token_missing', 'Send a token as "Authorization: Bearer TOKEN".');
}

export function authenticate(platform: Platform, { plans, planClaim }: Settings): MiddlewareHandler<ApiEnv> {
  return async (c, next) => {
    const claims = await platform.identity.verify(bearerIn(c));
    c.set('user', userScope(platform, claims.sub));
    // Only these requests can start work or show the plan, and some of the others are served with no right to write.
    const mayMatter = c.req.method !== 'GET' || /^\/v1\/(me|usage)$/.test(c.req.path);
    if (planClaim && mayMatter) await claimPlan(c.var.user, plans, claims[planClaim], claims.iat ?? 0);
    await next();
  };
}

/** A URL parser resolves dot segments before routing, so `files/../../other` would name another resource. */
export const refuseDotSegments: MiddlewareHandler<ApiEnv> = async (c, next) => {
  const [path = ''] = (c.env?.incoming?.url ?? c.env?.event?.path ?? new URL(c.req.url).pathname).split('?');
  if (/[/\\](\.|%2e){1,2}([/\\]|$)|\\/i.test(path)) {
    throw new Fault(
      'invalid_path',
      'The path is refused: it has "..", "." or a backslash, and could leave the workspace.',
    );
  }
  await next();
};

const countBody = bodyLimit({
  maxSize: MAX_FILE_BYTES,
  onError() {
    throw new Fault('too_large', `The request body is over the limit of ${MAX_FILE_BYTES} bytes.`);
  },
});

/** Hono's limit wraps every body in a stream, so a body that states an acceptable length skips it. */
export const limitBody: MiddlewareHandler<ApiEnv> = (c, next) =>
  Number(c.req.header('content-length')) <= MAX_FILE_BYTES && !c.req.header('transfer-encoding')
    ? next()
    : countBody(c, next);
