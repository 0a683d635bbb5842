import { createRoute, z } from '@hono/zod-openapi';
import { cors } from 'hono/cors';
import manifest from '../../package.json' with { type: 'json' };
import { Fault } from '../platform/fault.ts';
import { errorFields } from '../platform/log.ts';
import type { Platform } from '../platform/platform.ts';
import type { Settings } from '../runs/settings.ts';
import { type Api, json, newApi } from './api.ts';
import { authenticate, limitBody, noteRevocation, refuseDotSegments } from './guards.ts';
import { problemResponse, toFault } from './problem.ts';
import { limitRate } from './rate-limit.ts';
import { agentRoutes } from './routes/agents.ts';
import { approvalRoutes } from './routes/approvals.ts';
import { changeRoutes } from './routes/changes.ts';
import { channelRoutes, telegramWebhook } from './routes/channels.ts';
import { commitmentRoutes } from './routes/commitments.ts';
import { connectorRoutes } from './routes/connectors.ts';
import { devClockRoutes } from './routes/dev-clock.ts';
import { deviceRoutes } from './routes/devices.ts';
import { doctorRoutes } from './routes/doctor.ts';
import { dreamRoutes } from './routes/dreams.ts';
import { eventRoutes } from './routes/events.ts';
import { fileRoutes } from './routes/files.ts';
import { forgetRoutes } from './routes/forget.ts';
import { heartbeatRoutes } from './routes/heartbeat.ts';
import { historyRoutes } from './routes/history.ts';
import { hookRoutes, signalRoute } from './routes/hooks.ts';
import { inboxRoutes } from './routes/inbox.ts';
import { meRoutes } from './routes/me.ts';
import { memoryRoutes } from './routes/memory.ts';
import { runRoutes } from './routes/runs.ts';
import { scheduleRoutes } from './routes/schedules.ts';
import { sentinelRoutes } from './routes/sentinels.ts';
import { sessionRoutes } from './routes/sessions.ts';
import { skillRoutes } from './routes/skills.ts';
import { taskRoutes } from './routes/tasks.ts';
import { transferRoutes } from './routes/transfer.ts';
import { transplantRoutes } from './routes/transplants.ts';
import { trustRoutes } from './routes/trust.ts';
import { uploadRoutes } from './routes/uploads.ts';
import { usageRoutes } from './routes/usage.ts';
import { webAppRoutes } from './routes/web-app.ts';
import { refuseSuspended } from './suspension.ts';

export interface ServerOptions {
  /** The longest that this front can hold a request open: a `wait`, or a stream. */
  maxHoldMs: number;
  /** The most of a file that this front can send at once. */
  maxResponseBytes?: number;
  settings: Settings;
  /** It may not write to the table, so it counts requests for itself. */
  readOnly?: boolean;
  /** Holds the built web app. */
  webFolder?: URL;
  /** Moves a simulated clock and returns the new time. */
  advanceClock?: (ms: number) => Promise<number>;
}

export function createServer(
  platform: Platform,
  {
    maxHoldMs,
    maxResponseBytes = Number.POSITIVE_INFINITY,
    settings,
    readOnly,
    advanceClock,
    webFolder,
  }: ServerOptions,
): Api {
  const api = newApi();
  api.onError((error, c) => {
    const fault = toFault(error);
    const response = problemResponse(fault);
    if (response.status >= 500)
      platform.log('error', 'request.failed', { method: c.req.method, ...errorFields(error) });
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
  webAppRoutes(api, platform.identity, webFolder);
  signalRoute(api, platform);
  telegramWebhook(api, platform, settings);

  // Whatever is added below needs a token.
  api.use(authenticate(platform), limitBody, async (c, next) => {
    c.set('maxHoldMs', maxHoldMs);
    c.set('maxResponseBytes', maxResponseBytes);
    c.set('settings', settings);
    await next();
    // A browser would keep it past a sign-out or a forget, and mix the ranges of two versions of a file.
    c.res.headers.set('cache-control', 'no-store');
  });
  if (!platform.exclusive) api.use(refuseSuspended());
  if (settings.requestsAMinute)
    api.use('/v1/*', limitRate(settings.requestsAMinute, !platform.exclusive && !readOnly));
  api.use(noteRevocation);
  for (const add of [
    meRoutes,
    agentRoutes,
    fileRoutes,
    sessionRoutes,
    runRoutes,
    eventRoutes,
    memoryRoutes,
    dreamRoutes,
    forgetRoutes,
    taskRoutes,
    sentinelRoutes,
    inboxRoutes,
    approvalRoutes,
    scheduleRoutes,
    heartbeatRoutes,
    commitmentRoutes,
    hookRoutes,
    deviceRoutes,
    trustRoutes,
    connectorRoutes,
    usageRoutes,
    skillRoutes,
    historyRoutes,
    uploadRoutes,
    transferRoutes,
    transplantRoutes,
    doctorRoutes,
    changeRoutes,
    channelRoutes,
  ])
    add(api);
  if (advanceClock) devClockRoutes(api, advanceClock);
  return api;
}

function publicRoutes(api: Api): void {
  const health = createRoute({
    method: 'get',
    path: '/healthz',
    summary: 'Check that the server is up',
    security: [],
    responses: { 200: json('It is', z.object({ status: z.literal('ok') })) },
  });
  api.openapi(health, (c) => c.json({ status: 'ok' as const }, 200));
  api.openAPIRegistry.registerComponent('securitySchemes', 'bearer', {
    type: 'http',
    scheme: 'bearer',
    bearerFormat: 'JWT',
  });
  let document: object | undefined;
  api.get('/openapi.json', (c) => {
    const info = { title: 'Wakeful', version: manifest.version, description: manifest.description };
    document ??= api.getOpenAPI31Document({ openapi: '3.1.0', info, security: [{ bearer: [] }] });
    return c.json(document);
  });
}
