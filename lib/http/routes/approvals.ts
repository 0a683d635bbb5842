import { createRoute, z } from '@hono/zod-openapi';
import { listAgents } from '../../core/accounts/agents.ts';
import type { Api } from '../../core/feature.ts';
import { draftGrant, Terms, termsLike } from '../../core/gate/grants.ts';
import {
  Approval,
  ApprovalRecord,
  ApprovalStatus,
  closedOf,
  decide,
  openOf,
  requireApproval,
} from '../../core/questions/approvals.ts';
import { noteDecision } from '../../core/questions/track-record.ts';
import { iso } from '../../platform/clock.ts';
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
    agent: z.string(),
    createdAt: Instant,
    expiresAt: Instant,
  })
  .openapi('Approval');

const view = (approval: Approval) =>
  ApprovalView.parse({
    ...approval,
    agent: approval.place.agent,
    createdAt: iso(approval.createdAt),
    expiresAt: iso(approval.expiresAt),
  });

const params = z.object({ id: z.string().regex(/^\w{1,64}$/, 'is not an approval id') });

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
  request: {
    params,
    body: jsonBody(
      z.strictObject({
        decision: z.enum(['approve', 'deny']),
        always: z
          .strictObject({ free: Terms.shape.free })
          .optional()
          .openapi({ description: 'Also allow this call from now on, with these arguments free' }),
      }),
    ),
  },
  responses: { 200: json('The approval', ApprovalView), ...problems },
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
    return c.json(
      { items: items.filter((item) => !status || item.status === status).map(view), nextCursor },
      200,
    );
  });

  api.openapi(get, async (c) =>
    c.json(view((await requireApproval(c.var.user, c.req.valid('param').id)).value), 200),
  );

  api.openapi(post, async (c) => {
    const { user } = c.var;
    const { decision, always } = c.req.valid('json');
    const approved = decision === 'approve';
    const decided = await decide(
      user,
      c.req.valid('param').id,
      approved ? 'approved' : 'denied',
      async (approval) => [
        ...(await noteDecision(user, approval, approved)),
        ...(approved && always
          ? [(await draftGrant(user, approval.place.agent, termsLike(approval, always.free))).write]
          : []),
      ],
    );
    return c.json(view(decided), 200);
  });
}
