import { createRoute, z } from '@hono/zod-openapi';
import { cors } from 'hono/cors';
import { routePath } from 'hono/route';
import manifest from '../../package.json' with { type: 'json' };
import type { Api, Feature } from '../core/feature.ts';
import { withCore } from '../core/parts.ts';
import type { Settings } from '../core/runs/settings.ts';
import { Fault } from '../platform/fault.ts';
import { errorFields } from '../platform/log.ts';
import type { Platform } from '../platform/platform.ts';
import { json, newApi } from './api.ts';
import { authenticate, limitBody, refuseDotSegments } from './guards.ts';
import { nameOperations } from './operation-names.ts';
import { problemResponse, toFault } from './problem.ts';
import { limitRate } from './rate-limit.ts';
import { agentRoutes } from './routes/agents.ts';
import { approvalRoutes } from './routes/approvals.ts';
import { changeRoutes } from './routes/changes.ts';
import { devClockRoutes } from './routes/dev-clock.ts';
import { eventRoutes } from './routes/events.ts';
import { fileRoutes } from './routes/files.ts';
import { forgetRoutes } from './routes/forget.ts';
import { historyRoutes } from './routes/history.ts';
import { meRoutes } from './routes/me.ts';
import { messageRoutes } from './routes/messages.ts';
import { organisingRoutes } from './routes/organising.ts';
import { runRoutes } from './routes/runs.ts';
import { sessionRoutes } from './routes/sessions.ts';
import { trustRoutes } from './routes/trust.ts';
import { uploadRoutes } from './routes/uploads.ts';
import { usageRoutes } from './routes/usage.ts';
import { webAppRoutes } from './routes/web-app.ts';
import { refuseSuspended } from './suspension.ts';

export interface ServerOptions {
  /** The longest that this server can hold a request open, for a `wait` or a stream. */
  maxHoldMs: number;
  /** The most bytes of a file that this server can send in one response. */
  maxResponseBytes?: number;
  settings: Settings;
  /** Set when many processes serve the API, so that they count a user's requests together, in the table. */
  sharesRateLimit?: boolean;
  /** The folder that holds the built web app. */
  webFolder?: URL;
  /** Moves a simulated clock and returns the new time. */
  advanceClock?: (ms: number) => Promise<number>;
}

const CORE_ROUTES = [
  meRoutes,
  agentRoutes,
  fileRoutes,
  historyRoutes,
  organisingRoutes,
  sessionRoutes,
  messageRoutes,
  runRoutes,
  eventRoutes,
  uploadRoutes,
  approvalRoutes,
  trustRoutes,
  usageRoutes,
  forgetRoutes,
  changeRoutes,
];

export async function createServer(
  platform: Platform,
  given: Feature[],
  {
    maxHoldMs,
    maxResponseBytes = Number.POSITIVE_INFINITY,
    settings,
    sharesRateLimit = false,
    advanceClock,
    webFolder,
  }: ServerOptions,
): Promise<Api> {
  const features = withCore(given);
  const modules = await Promise.all(features.map((feature) => feature.routes?.()));

  const api = newApi();
  api.onError((error, c) => {
    const fault = toFault(error);
    const response = problemResponse(fault);
    if (response.status >= 500)
      platform.log('error', 'request.failed', {
        method: c.req.method,
        route: routePath(c, -1),
        user: c.get('user')?.id,
        code: fault.code,
        ...errorFields(error),
      });
    return response;
  });
  api.notFound((c) =>
    problemResponse(new Fault('not_found', `There is no route ${c.req.method} ${c.req.path}.`)),
  );

  const exposeHeaders = ['etag', 'retry-after', 'content-range'];
  if (settings.allowedOrigins.length > 0)
    api.use(cors({ origin: settings.allowedOrigins, exposeHeaders, maxAge: 7200 }));
  api.use(refuseDotSegments);

  publicRoutes(api);
  webAppRoutes(api, platform, webFolder);
  for (const module of modules) module?.addPublicRoutes?.(api, platform, settings, features);

  // Every route that is added below needs a token.
  api.use(authenticate(platform, settings), limitBody, async (c, next) => {
    c.set('maxHoldMs', maxHoldMs);
    c.set('maxResponseBytes', maxResponseBytes);
    c.set('settings', settings);
    await next();
    // A browser would keep a response past a sign-out or a forget, and mix the ranges of two versions of a file.
    c.res.headers.set('cache-control', 'no-store');
  });
  api.use(refuseSuspended());
  if (settings.requestsAMinute) api.use('/v1/*', limitRate(settings.requestsAMinute, sharesRateLimit));

  for (const add of CORE_ROUTES) add(api, features);
  for (const module of modules) module?.addRoutes?.(api, features);
  if (advanceClock) devClockRoutes(api, advanceClock);
  return api;
}

function publicRoutes(api: Api): void {
  const health = createRoute({
    method: 'get',
    path: '/healthz',
    summary: 'Check that the server is up',
    security: [],
    responses: { 200: json('It is', z.object({ status: z.literal('ok'), version: z.string() })) },
  });
  api.openapi(health, (c) => c.json({ status: 'ok' as const, version: manifest.version }, 200));

  api.openAPIRegistry.registerComponent('securitySchemes', 'bearer', {
    type: 'http',
    scheme: 'bearer',
    bearerFormat: 'JWT',
  });
  let document: ReturnType<Api['getOpenAPI31Document']> | undefined;
  api.get('/openapi.json', (c) => {
    const info = { title: 'Wakeful', version: manifest.version, description: manifest.description };
    if (!document) {
      document = api.getOpenAPI31Document({ openapi: '3.1.0', info, security: [{ bearer: [] }] });
      nameOperations(document.paths);
    }
    return c.json(document);
  });
}
