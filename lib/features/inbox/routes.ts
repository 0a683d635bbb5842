import { createRoute, z } from '@hono/zod-openapi';
import { AgentId, listAgents } from '../../core/accounts/agents.ts';
import { wordsFor } from '../../core/accounts/profile.ts';
import type { Api } from '../../core/feature.ts';
import { wordsOf } from '../../core/messages/message.ts';
import {
  Addressing,
  HeldMessage,
  HeldRecord,
  heldOf,
  InboxItem,
  InboxRecord,
  inboxOf,
} from '../../core/outbox/outbox.ts';
import { Trust } from '../../core/workspace/labels.ts';
import { Instant, json, jsonBody, problems } from '../../http/api.ts';
import { AttachmentsView, viewAttachments } from '../../http/attachment-view.ts';
import { mapPage, pageOf, pageOfRecords, pageQuery } from '../../http/paging.ts';
import { iso } from '../../platform/clock.ts';
import type { Words } from '../../text/words.ts';
import { MAX_READ_AT_ONCE, markRead } from './read-state.ts';

const Unasked = Addressing.extend({
  id: z.string(),
  text: z.string(),
  attachments: AttachmentsView,
  trust: Trust,
  createdAt: Instant,
});

const flattened = (message: InboxItem | HeldMessage, words: Words) => ({
  ...message,
  text: words.marked(wordsOf(message)),
  attachments: viewAttachments(message),
  createdAt: iso(message.createdAt),
});

const InboxView = z
  .object({
    ...Unasked.shape,
    position: InboxItem.shape.position,
    readAt: Instant.nullable().describe('Null until it is read on any device'),
  })
  .openapi('InboxItem');

const list = createRoute({
  method: 'get',
  path: '/v1/inbox',
  summary: 'Read what your agents have sent unasked',
  request: {
    query: pageQuery().extend({ order: z.enum(['asc', 'desc']).default('desc'), agent: AgentId.optional() }),
  },
  responses: { 200: json('Newest first, unless `order` is `asc`', pageOf(InboxView)), ...problems },
});

const HeldView = z.object({ ...Unasked.shape, why: HeldMessage.shape.why }).openapi('HeldMessage');

const held = createRoute({
  method: 'get',
  path: '/v1/inbox/held',
  summary: 'Read what quiet hours or the daily cap are holding back',
  request: { query: pageQuery() },
  responses: { 200: json('Oldest first', pageOf(HeldView)), ...problems },
});

const ItemRef = z.object({ agent: AgentId, id: z.string().regex(/^\w{1,64}$/, 'is not an inbox id') });

const read = createRoute({
  method: 'post',
  path: '/v1/inbox/read',
  summary: 'Mark items as read, for all your devices',
  request: { body: jsonBody(z.strictObject({ items: z.array(ItemRef).max(MAX_READ_AT_ONCE) })) },
  responses: { 204: { description: 'Marked' }, ...problems },
});

export function addRoutes(api: Api): void {
  api.openapi(read, async (c) => {
    await markRead(c.var.user, c.req.valid('json').items);
    return c.body(null, 204);
  });

  api.openapi(held, async (c) => {
    const prefixes = (await listAgents(c.var.user)).map(({ id }) => heldOf(id));
    const page = await pageOfRecords(c.var.user, HeldRecord, prefixes, c.req.valid('query'));
    const words = await wordsFor(c.var.user);
    return c.json(
      mapPage(page, (item) => HeldView.parse(flattened(item, words))),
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
    const words = await wordsFor(c.var.user);
    return c.json(
      mapPage(page, (item) =>
        InboxView.parse({
          ...flattened(item, words),
          readAt: item.readAt === undefined ? null : iso(item.readAt),
        }),
      ),
      200,
    );
  });
}
