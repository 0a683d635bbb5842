import { createRoute, z } from '@hono/zod-openapi';
import type { Context } from 'hono';
import type { Api, ApiEnv, Feature } from '../../core/feature.ts';
import { MAIN_SESSION, SessionId } from '../../core/runs/sessions.ts';
import { AgentParams, Instant, json, jsonBody, problems } from '../../http/api.ts';
import { holdOpen, WaitQuery } from '../../http/waiting.ts';
import { iso } from '../../platform/clock.ts';
import { Fault } from '../../platform/fault.ts';
import { CheckupRecord, checkupKey, examinations, Finding, startCheckup } from './checkup.ts';
import { ContextReport, describeContext } from './context.ts';

type CheckupView = { status: 'pending' | 'done'; findings: Finding[]; createdAt: string };

/**
 * The routes are built for each app, so that the OpenAPI document names the checks that it has. A client
 * reports the check `server` when it cannot get a checkup.
 */
function routesFor(features: Feature[]) {
  const check = z.enum(['server', ...examinations(features).map(({ name }) => name)]);
  const view = z
    .object({
      status: z.enum(['pending', 'done']),
      findings: z.array(Finding.extend({ check })),
      createdAt: Instant,
    })
    .openapi('Checkup');

  const path = '/v1/agents/{agent}/doctor';
  const request = { params: AgentParams, query: WaitQuery };
  const responses = { 200: json('The checkup, which may still be pending', view), ...problems };
  return {
    start: createRoute({
      method: 'post',
      path,
      summary: 'Check an agent and its server. With `fix`, mend what can be mended',
      description: 'It makes one call of a few tokens to each model.',
      request: { ...request, body: jsonBody(z.strictObject({ fix: z.boolean().default(false) })) },
      responses,
    }),
    latest: createRoute({ method: 'get', path, summary: 'Get the latest checkup', request, responses }),
  };
}

const context = createRoute({
  method: 'get',
  path: '/v1/agents/{agent}/context',
  summary: "See what a session's next prompt holds, and what each part costs",
  request: { params: AgentParams, query: z.object({ session: SessionId.default(MAIN_SESSION) }) },
  responses: { 200: json('Bytes are exact; tokens and money are estimates', ContextReport), ...problems },
});

export function addRoutes(api: Api, features: Feature[]): void {
  const { start, latest } = routesFor(features);

  api.openapi(start, async (c) => {
    const { agent } = c.req.valid('param');
    await startCheckup({ user: c.var.user, agent }, c.req.valid('json').fix);
    return c.json(await waitForCheckup(c, agent, c.req.valid('query').wait), 200);
  });

  api.openapi(latest, async (c) =>
    c.json(await waitForCheckup(c, c.req.valid('param').agent, c.req.valid('query').wait), 200),
  );

  api.openapi(context, async (c) => {
    const ref = { ...c.req.valid('param'), ...c.req.valid('query') };
    return c.json(await describeContext(c.var.user, ref, c.var.settings, features), 200);
  });
}

async function waitForCheckup(c: Context<ApiEnv>, agent: string, seconds: number): Promise<CheckupView> {
  const checkup = await holdOpen(c, seconds, (signal) =>
    c.var.user.records.until(CheckupRecord, checkupKey(agent), ({ findings }) => findings !== null, signal),
  );
  if (!checkup) throw new Fault('not_found', `The agent "${agent}" has had no checkup.`);
  const { findings, createdAt } = checkup;
  return { status: findings ? 'done' : 'pending', findings: findings ?? [], createdAt: iso(createdAt) };
}
