import { createRoute, z } from '@hono/zod-openapi';
import { listAgents } from '../../core/accounts/agents.ts';
import { wordsFor } from '../../core/accounts/profile.ts';
import type { Api } from '../../core/feature.ts';
import { Decision, decideApproval, decideGroup, GroupDecision } from '../../core/gate/decide.ts';
import {
  Approval,
  ApprovalRecord,
  ApprovalStatus,
  closedOf,
  openOf,
  summaryOf,
} from '../../core/questions/approvals.ts';
import { requireApproval, requireGroup } from '../../core/questions/find-approvals.ts';
import { Offer } from '../../core/questions/offer.ts';
import { iso } from '../../platform/clock.ts';
import type { Words } from '../../text/words.ts';
import { Instant, json, jsonBody, problems } from '../api.ts';
import { pageOf, pageOfRecords, pageQuery } from '../paging.ts';

const ApprovalView = z
  .object({
    ...Approval.pick({
      id: true,
      status: true,
      tool: true,
      input: true,
      reason: true,
      diff: true,
      trust: true,
      runId: true,
      result: true,
    }).shape,
    summary: z.string().openapi({ description: 'The call in words. Its first line stands alone' }),
    groupId: z.string().openapi({ description: 'Shared by the calls of one turn' }),
    offers: z
      .array(Offer.pick({ id: true, label: true, warning: true }))
      .openapi({ description: 'The standing permissions that can be given with it, as `always.offer`' }),
    agent: z.string(),
    createdAt: Instant,
    expiresAt: Instant,
  })
  .openapi('Approval');

const GroupView = z
  .object({ groupId: z.string(), items: z.array(ApprovalView).openapi({ description: 'Oldest first' }) })
  .openapi('ApprovalGroup');

const view = (approval: Approval, words: Words) =>
  ApprovalView.parse({
    ...approval,
    summary: summaryOf(approval, words),
    offers: approval.status === 'pending' ? (approval.offers ?? []) : [],
    agent: approval.place.agent,
    createdAt: iso(approval.createdAt),
    expiresAt: iso(approval.expiresAt),
  });

const params = z.object({ id: z.string().regex(/^\w{1,64}$/, 'is not an approval id') });
const groupParams = z.object({ groupId: z.string().regex(/^\w{1,64}$/, 'is not a group id') });

const list = createRoute({
  method: 'get',
  path: '/v1/approvals',
  summary: 'List the calls that were held for you',
  request: { query: pageQuery().extend({ status: ApprovalStatus.optional() }) },
  responses: {
    200: json('Newest first. With `status`, a page may be short and not the last', pageOf(ApprovalView)),
    ...problems,
  },
});

const get = createRoute({
  method: 'get',
  path: '/v1/approvals/{id}',
  summary: 'Get an approval',
  request: { params },
  responses: { 200: json('The approval', ApprovalView), ...problems },
});

const post = createRoute({
  method: 'post',
  path: '/v1/approvals/{id}',
  summary: 'Approve a call, which is then made exactly as it is stored, or deny it',
  request: { params, body: jsonBody(Decision) },
  responses: { 200: json('The approval', ApprovalView), ...problems },
});

const getGroup = createRoute({
  method: 'get',
  path: '/v1/approvals/groups/{groupId}',
  summary: 'Get the calls that one turn held',
  request: { params: groupParams },
  responses: { 200: json('The group', GroupView), ...problems },
});

const postGroup = createRoute({
  method: 'post',
  path: '/v1/approvals/groups/{groupId}',
  summary: 'Approve or deny all the pending calls of a group together',
  request: { params: groupParams, body: jsonBody(GroupDecision) },
  responses: { 200: json('The group', GroupView), ...problems },
});

export function approvalRoutes(api: Api): void {
  api.openapi(list, async (c) => {
    const { status, ...query } = c.req.valid('query');
    const prefixMakers = status === 'pending' ? [openOf] : [openOf, closedOf];
    const prefixes = (await listAgents(c.var.user)).flatMap(({ id }) =>
      prefixMakers.map((prefixOf) => prefixOf(id)),
    );
    const { items, nextCursor } = await pageOfRecords(c.var.user, ApprovalRecord, prefixes, {
      ...query,
      reverse: true,
    });
    const words = await wordsFor(c.var.user);
    const shown = items.filter((item) => !status || item.status === status);
    return c.json({ items: shown.map((item) => view(item, words)), nextCursor }, 200);
  });

  api.openapi(get, async (c) => {
    const { value } = await requireApproval(c.var.user, c.req.valid('param').id);
    return c.json(view(value, await wordsFor(c.var.user)), 200);
  });

  api.openapi(post, async (c) => {
    const decided = await decideApproval(c.var.user, c.req.valid('param').id, c.req.valid('json'));
    return c.json(view(decided, await wordsFor(c.var.user)), 200);
  });

  api.openapi(getGroup, async (c) => {
    const { groupId } = c.req.valid('param');
    const [group, words] = await Promise.all([requireGroup(c.var.user, groupId), wordsFor(c.var.user)]);
    return c.json({ groupId, items: group.map(({ value }) => view(value, words)) }, 200);
  });

  api.openapi(postGroup, async (c) => {
    const { groupId } = c.req.valid('param');
    const group = await decideGroup(c.var.user, groupId, c.req.valid('json'));
    const words = await wordsFor(c.var.user);
    return c.json({ groupId, items: group.map((one) => view(one, words)) }, 200);
  });
}
