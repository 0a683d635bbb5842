import { createRoute, z } from '@hono/zod-openapi';
import { requireAgent } from '../../core/accounts/agents.ts';
import { readTime } from '../../core/accounts/local-time.ts';
import { readProfile } from '../../core/accounts/profile.ts';
import type { Api } from '../../core/feature.ts';
import { inertIfUntrusted } from '../../core/workspace/labels.ts';
import { AgentParams, Instant, json, jsonBody, problems } from '../../http/api.ts';
import { addCarrierRoutes } from '../../http/carrier-routes.ts';
import { mapPage, pageOf, pageOfRecords, pageQuery } from '../../http/paging.ts';
import { iso } from '../../platform/clock.ts';
import { CONTENDED, untilUncontended } from '../../platform/records.ts';
import { commitmentCarrier } from './carrier.ts';
import { Commitment, CommitmentRecord, closedOf, openOf, requireCommitment, resolve } from './commitment.ts';

const CommitmentView = z
  .object({ ...Commitment.shape, dueAt: Instant, expiresAt: Instant, createdAt: Instant })
  .openapi('Commitment');
type CommitmentView = z.infer<typeof CommitmentView>;

const view = (one: Commitment): CommitmentView => ({
  ...one,
  text: inertIfUntrusted(one.text, one.trust),
  followUp: inertIfUntrusted(one.followUp, one.trust),
  dueAt: iso(one.dueAt),
  expiresAt: iso(one.expiresAt),
  createdAt: iso(one.createdAt),
});

const list = createRoute({
  method: 'get',
  path: '/v1/agents/{agent}/commitments',
  summary: 'List the follow-ups that are open, or with `all` every one',
  request: {
    params: AgentParams,
    query: pageQuery().extend({ all: z.enum(['true', 'false']).default('false') }),
  },
  responses: { 200: json('Newest first', pageOf(CommitmentView)), ...problems },
});

const patch = createRoute({
  method: 'patch',
  path: '/v1/agents/{agent}/commitments/{id}',
  summary: 'Dismiss, settle or snooze a follow-up',
  request: {
    params: AgentParams.extend({ id: z.string().max(100) }),
    body: jsonBody(
      z.discriminatedUnion('status', [
        z.strictObject({ status: z.enum(['dismissed', 'settled']) }),
        z.strictObject({ status: z.literal('snoozed'), until: z.string().max(100) }),
      ]),
    ),
  },
  responses: { 200: json('The commitment', CommitmentView), ...problems },
});

export function addRoutes(api: Api): void {
  addCarrierRoutes(api, 'commitments', commitmentCarrier);

  api.openapi(list, async (c) => {
    const { agent } = c.req.valid('param');
    const { all, ...query } = c.req.valid('query');
    await requireAgent(c.var.user, agent);
    const prefixes = all === 'true' ? [openOf(agent), closedOf(agent)] : openOf(agent);
    return c.json(
      mapPage(await pageOfRecords(c.var.user, CommitmentRecord, prefixes, { ...query, reverse: true }), view),
      200,
    );
  });

  api.openapi(patch, async (c) => {
    const { user } = c.var;
    const { agent, id } = c.req.valid('param');
    const given = c.req.valid('json');
    const how =
      given.status === 'snoozed'
        ? { ...given, until: readTime('until', given.until, (await readProfile(user)).timezone, '09:00') }
        : given;
    const changed = await untilUncontended(async () => {
      const { commitment, writes } = await resolve(user, await requireCommitment(user, agent, id), how);
      return (await user.records.commit(writes)).ok ? commitment : CONTENDED;
    });
    return c.json(view(changed), 200);
  });
}
