import { createRoute, z } from '@hono/zod-openapi';
import {
  type Agent,
  AgentId,
  createAgent,
  listAgents,
  requireAgent,
  updateAgent,
} from '../../accounts/agents.ts';
import { deleteAgent } from '../../erasure/delete-agent.ts';
import { MemorySwitches, switchesOf, toAgentSwitches } from '../../memory/switches.ts';
import { iso } from '../../platform/clock.ts';
import { AgentParams, type Api, Instant, json, jsonBody, problems } from '../api.ts';
import { mapPage, pageOf, pageQuery, positionOf, takePage } from '../paging.ts';

const Name = z.string().trim().min(1).max(200);
const AgentView = z
  .object({ id: z.string(), name: z.string(), memory: MemorySwitches, createdAt: Instant })
  .openapi('Agent');

const view = (agent: Agent) => ({
  id: agent.id,
  name: agent.name,
  memory: switchesOf(agent),
  createdAt: iso(agent.createdAt),
});

const list = createRoute({
  method: 'get',
  path: '/v1/agents',
  summary: 'List your agents',
  request: { query: pageQuery() },
  responses: { 200: json('By id', pageOf(AgentView)), ...problems },
});

const create = createRoute({
  method: 'post',
  path: '/v1/agents',
  summary: 'Create an agent with a fresh workspace',
  request: { body: jsonBody(z.strictObject({ id: AgentId, name: Name.optional() })) },
  responses: { 201: json('The agent', AgentView), ...problems },
});

const get = createRoute({
  method: 'get',
  path: '/v1/agents/{agent}',
  summary: 'Get an agent',
  request: { params: AgentParams },
  responses: { 200: json('The agent', AgentView), ...problems },
});

const patch = createRoute({
  method: 'patch',
  path: '/v1/agents/{agent}',
  summary: 'Change an agent',
  request: {
    params: AgentParams,
    body: jsonBody(z.strictObject({ name: Name, memory: MemorySwitches.partial() }).partial()),
  },
  responses: { 200: json('The agent', AgentView), ...problems },
});

const remove = createRoute({
  method: 'delete',
  path: '/v1/agents/{agent}',
  summary: 'Erase an agent with its files, versions, sessions and runs',
  request: { params: AgentParams },
  responses: { 204: { description: 'Erased' }, ...problems },
});

export function agentRoutes(api: Api): void {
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
    const { name, memory } = c.req.valid('json');
    const changes = { name, switches: toAgentSwitches(memory) };
    return c.json(view(await updateAgent(c.var.user, c.req.valid('param').agent, changes)), 200);
  });

  api.openapi(remove, async (c) => {
    await deleteAgent(c.var.user, c.req.valid('param').agent);
    return c.body(null, 204);
  });
}
