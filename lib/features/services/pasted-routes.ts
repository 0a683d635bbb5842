import { createRoute, z } from '@hono/zod-openapi';
import { requireAgent } from '../../core/accounts/agents.ts';
import type { Api } from '../../core/feature.ts';
import { AgentParams, Instant, json, problems } from '../../http/api.ts';
import { pageOf, pageQuery, positionOf, takePage } from '../../http/paging.ts';
import { iso } from '../../platform/clock.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { PastedId } from './input.ts';
import { closeOffer, PastedKey, PastedRecord, pastedOf, pastedValue, requireOffer } from './pasted.ts';

const PastedView = z
  .object({ ...PastedKey.omit({ status: true }).shape, createdAt: Instant })
  .openapi('PastedKey');

const list = createRoute({
  method: 'get',
  path: '/v1/agents/{agent}/pasted-keys',
  summary: "List the keys that were pasted in chat, and may be stored as a service's secret",
  request: { params: AgentParams, query: pageQuery() },
  responses: { 200: json('By id. A key itself is never returned', pageOf(PastedView)), ...problems },
});

const decline = createRoute({
  method: 'delete',
  path: '/v1/agents/{agent}/pasted-keys/{id}',
  summary: 'Decline to store a pasted key. It is not offered again',
  request: { params: AgentParams.extend({ id: PastedId }) },
  responses: { 204: { description: 'Declined' }, ...problems },
});

export function addPastedRoutes(api: Api): void {
  api.openapi(list, async (c) => {
    const [{ agent }, { limit, cursor }] = [c.req.valid('param'), c.req.valid('query')];
    await requireAgent(c.var.user, agent);
    return c.json(
      await takePage(openOffers(c.var.user, agent, positionOf(cursor)), limit, ({ id }) => id),
      200,
    );
  });

  api.openapi(decline, async (c) => {
    const { agent, id } = c.req.valid('param');
    await closeOffer(c.var.user, await requireOffer(c.var.user, agent, id));
    return c.body(null, 204);
  });
}

async function* openOffers(user: UserScope, agent: string, after: string | undefined) {
  const prefix = pastedOf(agent);
  for await (const { value } of user.records.each(PastedRecord, prefix, after && prefix + after)) {
    const { status, createdAt, ...offer } = value;
    if (status === 'open') yield { ...offer, createdAt: iso(createdAt) };
  }
}

/** Saves a service with the value of the pasted key that the owner named, if they named one, and closes its offer. */
export async function withPastedKey<Saved>(
  user: UserScope,
  agent: string,
  secret: { value?: string; pasted?: string } | null | undefined,
  save: (value: string | undefined) => Promise<Saved>,
): Promise<Saved> {
  if (secret?.pasted === undefined) return save(secret?.value);
  const offer = await requireOffer(user, agent, secret.pasted);
  const saved = await save(await pastedValue(user, offer.value));
  await closeOffer(user, offer);
  return saved;
}
