import { createRoute, z } from '@hono/zod-openapi';
import type { Api } from '../../../core/feature.ts';
import { AgentParams, Instant, json, openWorkspace, problems } from '../../../http/api.ts';
import { mapPage, pageOf, pageOfRecords, pageQuery } from '../../../http/paging.ts';
import { iso } from '../../../platform/clock.ts';
import { Dream, DreamRecord, dreamsOf } from './diary.ts';
import { dreamNow } from './schedule.ts';
import { UndoOutcome, undoDream } from './undo.ts';

const DreamView = z.object({ ...Dream.shape, createdAt: Instant }).openapi('Dream');

const view = (dream: Dream) => ({ ...dream, createdAt: iso(dream.createdAt) });

const list = createRoute({
  method: 'get',
  path: '/v1/agents/{agent}/memory/dreams',
  summary: 'See what each dream changed',
  request: { params: AgentParams, query: pageQuery(20) },
  responses: { 200: json('Newest first', pageOf(DreamView)), ...problems },
});

const start = createRoute({
  method: 'post',
  path: '/v1/agents/{agent}/memory/dreams',
  summary: 'Dream now, instead of at 03:00',
  request: { params: AgentParams },
  responses: {
    202: json('Begun. It joins the list if it finds anything to weigh', z.object({})),
    ...problems,
  },
});

const undo = createRoute({
  method: 'post',
  path: '/v1/agents/{agent}/memory/dreams/{id}/undo',
  summary: "Take back a dream's changes to MEMORY.md",
  description: 'The status becomes `undone` only when every change has been taken back.',
  request: {
    params: AgentParams.extend({ id: z.string().regex(/^\d{1,9}$/, "is not a dream's number") }),
    query: z.object({
      change: z.coerce
        .number()
        .int()
        .min(1)
        .optional()
        .openapi({ description: 'Only this one of its changes, counted from 1.' }),
    }),
  },
  responses: {
    200: json(
      'The dream, and what became of each change',
      z.object({ ...DreamView.shape, outcomes: z.array(UndoOutcome) }),
    ),
    ...problems,
  },
});

export function addDreamRoutes(api: Api): void {
  api.openapi(list, async (c) => {
    const { user, agent } = await openWorkspace(c.var.user, c.req.valid('param'));
    return c.json(
      mapPage(
        await pageOfRecords(user, DreamRecord, dreamsOf(agent), { ...c.req.valid('query'), reverse: true }),
        view,
      ),
      200,
    );
  });

  api.openapi(start, async (c) => {
    const { user, agent } = await openWorkspace(c.var.user, c.req.valid('param'));
    await dreamNow(user, agent);
    return c.json({}, 202);
  });

  api.openapi(undo, async (c) => {
    const params = c.req.valid('param');
    const workspace = await openWorkspace(c.var.user, params);
    const { dream, outcomes } = await undoDream(workspace, Number(params.id), c.req.valid('query').change);
    return c.json({ ...view(dream), outcomes }, 200);
  });
}
