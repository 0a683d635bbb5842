import { createRoute, z } from '@hono/zod-openapi';
import { requireAgent } from '../../core/accounts/agents.ts';
import type { Api } from '../../core/feature.ts';
import { AgentParams, Instant, json, problems } from '../../http/api.ts';
import { pageOf, pageQuery, positionOf, takePage } from '../../http/paging.ts';
import { iso } from '../../platform/clock.ts';
import { declineRequest, listRequests, ServiceRequest } from './requests.ts';

const RequestView = z.object({ ...ServiceRequest.shape, createdAt: Instant }).openapi('ServiceRequest');

const view = (request: ServiceRequest) => ({ ...request, createdAt: iso(request.createdAt) });

const list = createRoute({
  method: 'get',
  path: '/v1/agents/{agent}/service-requests',
  summary: 'List the services that the agent has asked for',
  request: {
    params: AgentParams,
    query: pageQuery().extend({ status: ServiceRequest.shape.status.default('open') }),
  },
  responses: { 200: json('By id. Adding the service closes a request', pageOf(RequestView)), ...problems },
});

const decline = createRoute({
  method: 'post',
  path: '/v1/agents/{agent}/service-requests/{id}/decline',
  summary: 'Decline a request. The agent cannot ask for that origin again',
  request: {
    params: AgentParams.extend({ id: z.string().regex(/^[\da-f]{32}$/, "must be a request's id") }),
  },
  responses: { 200: json('The request', RequestView), ...problems },
});

export function addRequestRoutes(api: Api): void {
  api.openapi(list, async (c) => {
    const [{ agent }, { status, limit, cursor }] = [c.req.valid('param'), c.req.valid('query')];
    await requireAgent(c.var.user, agent);
    const after = positionOf(cursor) ?? '';
    const requests = (await listRequests(c.var.user, agent))
      .map(({ value }) => view(value))
      .filter((request) => request.status === status && request.id > after);
    return c.json(await takePage(requests, limit, ({ id }) => id), 200);
  });

  api.openapi(decline, async (c) => {
    const { agent, id } = c.req.valid('param');
    return c.json(view(await declineRequest(c.var.user, agent, id)), 200);
  });
}
