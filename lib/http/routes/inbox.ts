import { createRoute, z } from '@hono/zod-openapi';
import { AgentId, listAgents } from '../../accounts/agents.ts';
import { HeldParcel, HeldRecord, heldOf, InboxItem, InboxRecord, inboxOf } from '../../inbox/parcels.ts';
import { iso } from '../../platform/clock.ts';
import { type Api, Instant, json, problems } from '../api.ts';
import { mapPage, pageOf, pageOfRecords, pageQuery } from '../paging.ts';

const InboxView = z.object({ ...InboxItem.shape, createdAt: Instant }).openapi('InboxItem');

const list = createRoute({
  method: 'get',
  path: '/v1/inbox',
  summary: 'Read what your agents have sent unasked',
  request: {
    query: pageQuery().extend({ order: z.enum(['asc', 'desc']).default('desc'), agent: AgentId.optional() }),
  },
  responses: { 200: json('Newest first, unless `order` is `asc`', pageOf(InboxView)), ...problems },
});

const HeldView = z
  .object({ ...HeldParcel.omit({ wanted: true }).shape, createdAt: Instant })
  .openapi('HeldMessage');

const held = createRoute({
  method: 'get',
  path: '/v1/inbox/held',
  summary: 'Read what quiet hours or the daily cap are holding back',
  request: { query: pageQuery() },
  responses: { 200: json('Oldest first', pageOf(HeldView)), ...problems },
});

export function inboxRoutes(api: Api): void {
  api.openapi(held, async (c) => {
    const prefixes = (await listAgents(c.var.user)).map(({ id }) => heldOf(id));
    const page = await pageOfRecords(c.var.user, HeldRecord, prefixes, c.req.valid('query'));
    return c.json(
      mapPage(page, (item) => HeldView.parse({ ...item, createdAt: iso(item.createdAt) })),
      200,
    );
  });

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
