import { type RouteConfig, z } from '@hono/zod-openapi';
import type { Api } from '../core/feature.ts';

export const DeepPath = z.string().openapi({ description: 'May hold slashes' });

export const bytes = {
  'application/octet-stream': { schema: { type: 'string', format: 'binary' } },
} as const;

/** A browser must never run a user's file as a page. */
export const INERT = {
  'content-type': 'application/octet-stream',
  'x-content-type-options': 'nosniff',
  'content-security-policy': 'sandbox',
};

/** OpenAPI cannot say that `{path}` holds slashes, so the router is given a pattern of its own. */
export function deep<Route extends RouteConfig>(api: Api, route: Route): Route {
  api.openAPIRegistry.registerPath(route);
  return { ...route, path: route.path.replace('{path}', ':path{[\\s\\S]+}'), hide: true };
}
