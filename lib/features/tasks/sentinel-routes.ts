import { createRoute, z } from '@hono/zod-openapi';
import { requireAgent } from '../../core/accounts/agents.ts';
import type { Api } from '../../core/feature.ts';
import { AgentParams, Instant, json, problems } from '../../http/api.ts';
import { iso, isoOrNull } from '../../platform/clock.ts';
import { Check, callSentinel, Report, readReport, SentinelRecord, sentinelKey } from './sentinel-report.ts';

const ReportView = z
  .object({
    checkedAt: Instant.nullable(),
    nextCheckAt: Instant.nullable(),
    tasks: z.object({
      ...Report.pick({ open: true, red: true, yellow: true, findings: true }).shape,
      freed: z.array(z.object({ taskId: z.string(), at: Instant })),
    }),
    environment: z.array(z.object({ ...Check.shape, ok: z.boolean(), since: Instant.nullable() })),
  })
  .openapi('SentinelReport');

const NOTHING_YET = { checkedAt: null, open: 0, red: 0, yellow: 0, findings: [], freed: [], checks: [] };

const get = createRoute({
  method: 'get',
  path: '/v1/agents/{agent}/sentinels',
  summary: "Read the sentinels' last report",
  request: { params: AgentParams },
  responses: {
    200: json('`checkedAt` is null if they have never had anything to watch', ReportView),
    ...problems,
  },
});

const run = createRoute({
  method: 'post',
  path: '/v1/agents/{agent}/sentinels',
  summary: 'Have the sentinels look now',
  request: { params: AgentParams },
  responses: { 202: { description: 'They have been called' }, ...problems },
});

export function addSentinelRoutes(api: Api): void {
  api.openapi(get, async (c) => {
    const { user } = c.var;
    const { agent } = c.req.valid('param');
    const [report, next] = await Promise.all([
      readReport(user, agent),
      user.records.get(SentinelRecord, sentinelKey(agent)),
      requireAgent(user, agent),
    ]);
    const { checkedAt, checks, freed, ...counts } = report ?? NOTHING_YET;
    const view = {
      checkedAt: isoOrNull(checkedAt),
      nextCheckAt: isoOrNull(next?.dueAt ?? null),
      tasks: { ...counts, freed: freed.map(({ taskId, at }) => ({ taskId, at: iso(at) })) },
      environment: checks.map(({ name, problem, since }) => ({
        name,
        ok: problem === null,
        problem,
        since: isoOrNull(since),
      })),
    };
    return c.json(view, 200);
  });

  api.openapi(run, async (c) => {
    const { agent } = c.req.valid('param');
    await requireAgent(c.var.user, agent);
    await c.var.user.records.commit([callSentinel(c.var.user, agent)]);
    return c.body(null, 202);
  });
}
