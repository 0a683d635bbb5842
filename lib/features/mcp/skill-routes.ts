import { createRoute, z } from '@hono/zod-openapi';
import type { Api } from '../../core/feature.ts';
import { AgentParams, json, problems } from '../../http/api.ts';
import { bytes, DeepPath, deep } from '../../http/deep-route.ts';
import { putOnShelf } from '../skills/index.ts';
import { ConnectorId, requireConnector } from './connector.ts';
import { pluginSkills } from './shelves.ts';
import { installShipped } from './shipped-skills.ts';

const ship = createRoute({
  method: 'put',
  path: '/v1/agents/{agent}/connectors/{id}/skills/{path}',
  summary: 'Write a file of a skill that comes and goes with a connector',
  request: { params: AgentParams.extend({ id: ConnectorId, path: DeepPath }), body: { content: bytes } },
  responses: { 204: { description: 'Stored' }, ...problems },
});

const install = createRoute({
  method: 'post',
  path: '/v1/agents/{agent}/connectors/{id}/skills',
  summary:
    'Copy the skills that a connector serves, in the place of its earlier ones. The agent will obey them',
  request: { params: AgentParams.extend({ id: ConnectorId }) },
  responses: { 200: json('What was copied', z.object({ files: z.array(z.string()) })), ...problems },
});

export function addSkillRoutes(api: Api): void {
  api.openapi(install, async (c) => {
    const { agent, id } = c.req.valid('param');
    const connector = await requireConnector(c.var.user, agent, id);
    return c.json({ files: await installShipped(c.var.user, connector.value, c.req.raw.signal) }, 200);
  });

  api.openapi(deep(api, ship), async (c) => {
    const { user } = c.var;
    const { agent, id, path } = c.req.valid('param');
    await requireConnector(user, agent, id);
    await putOnShelf(user, pluginSkills(user, agent, id), path, Buffer.from(await c.req.arrayBuffer()));
    return c.body(null, 204);
  });
}
