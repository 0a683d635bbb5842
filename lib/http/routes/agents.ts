import { createRoute } from '@hono/zod-openapi';
import { createAgent, listAgents, requireAgent, updateAgent } from '../../core/accounts/agents.ts';
import type { Api, Feature } from '../../core/feature.ts';
import { deleteAgent } from '../../core/lifecycle/delete-agent.ts';
import { agentView } from '../agent-view.ts';
import { AgentParams, json, jsonBody, problems } from '../api.ts';
import { mapPage, pageOf, pageQuery, positionOf, takePage } from '../paging.ts';

const routesFor = ({ View, Changes, NewAgent }: ReturnType<typeof agentView>) => ({
  list: createRoute({
    method: 'get',
    path: '/v1/agents',
    summary: 'List your agents',
    request: { query: pageQuery() },
    responses: { 200: json('By id', pageOf(View)), ...problems },
  }),
  create: createRoute({
    method: 'post',
    path: '/v1/agents',
    summary: 'Create an agent with a fresh workspace',
    request: { body: jsonBody(NewAgent) },
    responses: { 201: json('The agent', View), ...problems },
  }),
  get: createRoute({
    method: 'get',
    path: '/v1/agents/{agent}',
    summary: 'Get an agent',
    request: { params: AgentParams },
    responses: { 200: json('The agent', View), ...problems },
  }),
  patch: createRoute({
    method: 'patch',
    path: '/v1/agents/{agent}',
    summary: 'Change an agent',
    request: {
      params: AgentParams,
      body: jsonBody(Changes),
    },
    responses: { 200: json('The agent', View), ...problems },
  }),
  remove: createRoute({
    method: 'delete',
    path: '/v1/agents/{agent}',
    summary: 'Erase an agent with its files, versions, sessions and runs',
    request: { params: AgentParams },
    responses: { 204: { description: 'Erased' }, ...problems },
  }),
});

export function agentRoutes(api: Api, features: Feature[]): void {
  const shapes = agentView(features);
  const { view, toChanges } = shapes;
  const { list, create, get, patch, remove } = routesFor(shapes);

  api.openapi(list, async (c) => {
    const { limit, cursor } = c.req.valid('query');
    const after = positionOf(cursor) ?? '';
    const agents = (await listAgents(c.var.user)).filter(({ id }) => id > after);
    return c.json(mapPage(await takePage(agents, limit, ({ id }) => id), view), 200);
  });

  api.openapi(create, async (c) => {
    const { id, name } = c.req.valid('json');
    return c.json(view(await createAgent(c.var.user, id, name)), 201);
  });

  api.openapi(get, async (c) =>
    c.json(view((await requireAgent(c.var.user, c.req.valid('param').agent)).value), 200),
  );

  api.openapi(patch, async (c) => {
    const changes = toChanges(c.req.valid('json'));
    return c.json(view(await updateAgent(c.var.user, c.req.valid('param').agent, changes)), 200);
  });

  api.openapi(remove, async (c) => {
    await deleteAgent(c.var.user, c.req.valid('param').agent, features);
    return c.body(null, 204);
  });
}
