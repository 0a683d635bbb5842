import { createRoute, z } from '@hono/zod-openapi';
import { AgentId, listAgents } from '../../accounts/agents.ts';
import { InboxItem, InboxRecord, inboxOf } from '../../inbox/parcels.ts';
import { iso } from '../../platform/clock.ts';
import { type Api, Instant, json, problems } from '../api.ts';
import { mapPage, pageOf, pageOfRecords, pageQuery } from '../paging.ts';

const InboxView = z.object({ ...InboxItem.shape, createdAt: Instant }).openapi('InboxItem');
export type InboxView = z.infer<typeof InboxView>;

const list = createRoute({
  method: 'get',
  path: '/v1/inbox',
  summary: 'Read what your agents have sent unasked',
  request: {
    query: pageQuery().extend({ order: z.enum(['asc', 'desc']).default('desc'), agent: AgentId.optional() }),
  },
  responses: { 200: json('Newest first, unless `order` is `asc`', pageOf(InboxView)), ...problems },
});

export function inboxRoutes(api: Api): void {
  api.openapi(list, async (c) => {
    const { order, agent, ...query } = c.req.valid('query');
    const agents = (await listAgents(c.var.user)).filter(({ id }) => !agent || id === agent);
    const prefixes = agents.map(({ id }) => inboxOf(id));
    const page = await pageOfRecords(c.var.user, InboxRecord, prefixes, {
      ...query,
      reverse: order === 'desc',
    });
    return c.json(
      mapPage(page, (item) => ({ ...item, createdAt: iso(item.createdAt) })),
      200,
    );
  });
}
