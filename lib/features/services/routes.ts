import { createRoute, z } from '@hono/zod-openapi';
import { AgentId, requireAgent } from '../../core/accounts/agents.ts';
import type { Api } from '../../core/feature.ts';
import { AgentParams, Instant, json, jsonBody, problems } from '../../http/api.ts';
import { mapPage, pageOf, pageOfRecords, pageQuery } from '../../http/paging.ts';
import { iso } from '../../platform/clock.ts';
import { NewService, ServiceChanges } from './input.ts';
import { addService, changeService, copyService, removeService } from './manage.ts';
import { addPastedRoutes, withPastedKey } from './pasted-routes.ts';
import { addRequestRoutes } from './request-routes.ts';
import { requireService, Service, ServiceId, ServiceRecord, servicesOf } from './service.ts';

const ServiceView = z.object({ ...Service.shape, createdAt: Instant }).openapi('Service');

const view = (service: Service) => ({ ...service, createdAt: iso(service.createdAt) });

const ALL = '/v1/agents/{agent}/services';
const ONE = '/v1/agents/{agent}/services/{id}';
const params = AgentParams.extend({ id: ServiceId });
const theService = json("The service. A secret's value is never returned", ServiceView);

const list = createRoute({
  method: 'get',
  path: ALL,
  summary: 'List the services that programs may reach',
  request: { params: AgentParams, query: pageQuery() },
  responses: { 200: json('By id', pageOf(ServiceView)), ...problems },
});

const add = createRoute({
  method: 'post',
  path: ALL,
  summary: 'Let programs reach an origin, with an optional secret',
  request: { params: AgentParams, body: jsonBody(NewService) },
  responses: { 201: theService, ...problems },
});

const get = createRoute({
  method: 'get',
  path: ONE,
  summary: 'Get a service',
  request: { params },
  responses: { 200: theService, ...problems },
});

const change = createRoute({
  method: 'patch',
  path: ONE,
  summary: 'Change a service, or replace or remove its secret',
  request: { params, body: jsonBody(ServiceChanges) },
  responses: { 200: theService, ...problems },
});

const remove = createRoute({
  method: 'delete',
  path: ONE,
  summary: 'Remove a service and its secret',
  request: { params },
  responses: { 204: { description: 'Removed' }, ...problems },
});

const copy = createRoute({
  method: 'post',
  path: `${ONE}/copy`,
  summary: 'Give a service, with its secret, to another of your agents',
  request: { params, body: jsonBody(z.strictObject({ to: AgentId })) },
  responses: { 201: json("The other agent's new service", ServiceView), ...problems },
});

export function addRoutes(api: Api): void {
  addRequestRoutes(api);
  addPastedRoutes(api);

  api.openapi(list, async (c) => {
    const { agent } = c.req.valid('param');
    await requireAgent(c.var.user, agent);
    const page = await pageOfRecords(c.var.user, ServiceRecord, servicesOf(agent), c.req.valid('query'));
    return c.json(mapPage(page, view), 200);
  });

  api.openapi(add, async (c) => {
    const [{ user }, { agent }, { secret, ...terms }] = [c.var, c.req.valid('param'), c.req.valid('json')];
    const service = await withPastedKey(user, agent, secret, (value) =>
      addService(user, agent, { ...terms, secret: secret && { ...secret, value } }),
    );
    return c.json(view(service), 201);
  });

  api.openapi(get, async (c) => {
    const { agent, id } = c.req.valid('param');
    return c.json(view(await requireService(c.var.user, agent, id)), 200);
  });

  api.openapi(change, async (c) => {
    const [{ user }, { agent, id }, { secret, ...terms }] = [
      c.var,
      c.req.valid('param'),
      c.req.valid('json'),
    ];
    const service = await withPastedKey(user, agent, secret, (value) =>
      changeService(user, agent, id, { ...terms, secret: secret && { ...secret, value } }),
    );
    return c.json(view(service), 200);
  });

  api.openapi(remove, async (c) => {
    const { agent, id } = c.req.valid('param');
    await removeService(c.var.user, agent, id);
    return c.body(null, 204);
  });

  api.openapi(copy, async (c) => {
    const { agent, id } = c.req.valid('param');
    return c.json(view(await copyService(c.var.user, agent, id, c.req.valid('json').to)), 201);
  });
}
