import { createRoute, z } from '@hono/zod-openapi';
import type { Api } from '../../core/feature.ts';
import { inertIfUntrusted } from '../../core/workspace/labels.ts';
import { AgentParams, Instant, json, openWorkspace, problems } from '../../http/api.ts';
import { mapPage, pageOf, pageOfRecords, pageQuery } from '../../http/paging.ts';
import { iso } from '../../platform/clock.ts';
import { Review, ReviewRecord, reviewsOf } from './review.ts';

const ReviewView = z
  .object({ ...Review.omit({ through: true }).shape, at: Instant })
  .openapi('NightlyReview');

function view({ at, findings, ...review }: Review): z.infer<typeof ReviewView> {
  const shown = findings.map((one) => ({ ...one, text: inertIfUntrusted(one.text, one.trust) }));
  return ReviewView.parse({ ...review, at: iso(at), findings: shown });
}

const reviews = createRoute({
  method: 'get',
  path: '/v1/agents/{agent}/reviews',
  summary: 'List the nightly reviews',
  request: { params: AgentParams, query: pageQuery() },
  responses: { 200: json('Newest first', pageOf(ReviewView)), ...problems },
});

export function addRoutes(api: Api): void {
  api.openapi(reviews, async (c) => {
    const { user, agent } = await openWorkspace(c.var.user, c.req.valid('param'));
    const page = await pageOfRecords(user, ReviewRecord, reviewsOf(agent), {
      ...c.req.valid('query'),
      reverse: true,
    });
    return c.json(mapPage(page, view), 200);
  });
}
