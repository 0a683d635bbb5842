import { createRoute, z } from '@hono/zod-openapi';
import type { Context } from 'hono';
import { FEATURES } from '../../app.ts';
import { ContextReport, describeContext } from '../../doctor/context.ts';
import { CheckupRecord, checkupKey, startCheckup } from '../../doctor/doctor.ts';
import { Finding } from '../../doctor/finding.ts';
import { iso } from '../../platform/clock.ts';
import { Fault } from '../../platform/fault.ts';
import { toolsIn } from '../../runs/feature.ts';
import { MAIN_SESSION, SessionId } from '../../runs/sessions.ts';
import { AgentParams, type Api, type ApiEnv, Instant, json, jsonBody, problems } from '../api.ts';
import { holdOpen, WaitQuery } from '../waiting.ts';

const CheckupView = z
  .object({ status: z.enum(['pending', 'done']), findings: z.array(Finding), createdAt: Instant })
  .openapi('Checkup');
type CheckupView = z.infer<typeof CheckupView>;

const path = '/v1/agents/{agent}/doctor';
const request = { params: AgentParams, query: WaitQuery };
const responses = { 200: json('The checkup, which may still be pending', CheckupView), ...problems };

const start = createRoute({
  method: 'post',
  path,
  summary: 'Check an agent and its server. With `fix`, mend what can be mended',
  description: 'It makes one call of a few tokens to each model.',
  request: { ...request, body: jsonBody(z.strictObject({ fix: z.boolean().default(false) })) },
  responses,
});

const latest = createRoute({ method: 'get', path, summary: 'Get the latest checkup', request, responses });

const context = createRoute({
  method: 'get',
  path: '/v1/agents/{agent}/context',
  summary: "See what a session's next prompt holds, and what each part costs",
  request: { params: AgentParams, query: z.object({ session: SessionId.default(MAIN_SESSION) }) },
  responses: { 200: json('Bytes are exact; tokens and money are estimates', ContextReport), ...problems },
});

export function doctorRoutes(api: Api): void {
  api.openapi(start, async (c) => {
    const { agent } = c.req.valid('param');
    await startCheckup({ user: c.var.user, agent }, c.req.valid('json').fix);
    return c.json(await awaited(c, agent, c.req.valid('query').wait), 200);
  });

  api.openapi(latest, async (c) =>
    c.json(await awaited(c, c.req.valid('param').agent, c.req.valid('query').wait), 200),
  );

  api.openapi(context, async (c) => {
    const ref = { ...c.req.valid('param'), ...c.req.valid('query') };
    return c.json(await describeContext(c.var.user, ref, c.var.settings, toolsIn(FEATURES)), 200);
  });
}

async function awaited(c: Context<ApiEnv>, agent: string, seconds: number): Promise<CheckupView> {
  const checkup = await holdOpen(c, seconds, (signal) =>
    c.var.user.records.until(CheckupRecord, checkupKey(agent), ({ findings }) => findings !== null, signal),
  );
  if (!checkup) throw new Fault('not_found', `The agent "${agent}" has had no checkup.`);
  const { findings, createdAt } = checkup;
  return { status: findings ? 'done' : 'pending', findings: findings ?? [], createdAt: iso(createdAt) };
}
