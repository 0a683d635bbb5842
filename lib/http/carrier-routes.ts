import { createRoute, z } from '@hono/zod-openapi';
import type { Api } from '../core/feature.ts';
import { type Carrier, importRecords, RecordOptions } from '../core/lifecycle/carrier.ts';
import { Outcome } from '../core/lifecycle/import-outcome.ts';
import { AgentParams, json, jsonBody, openWorkspace, problems } from './api.ts';
import { mapPage, pageOf, pageQuery, positionOf, takePage } from './paging.ts';

const MAX_RECORDS_AT_ONCE = 50;
const Outcomes = z.object({ outcomes: z.array(Outcome) });

export const outcomeResponses = { 200: json('One outcome for each item, in order', Outcomes), ...problems };

/** Adds the routes that export and import one kind of record. */
export function addCarrierRoutes<T>(api: Api, kind: string, carrier: Carrier<T>): void {
  const params = AgentParams;
  // A malformed item is an outcome of its own, so the request's schema takes anything.
  const Items = z
    .array(z.unknown())
    .max(MAX_RECORDS_AT_ONCE)
    .openapi({ description: 'As the export gives them' });
  const put = createRoute({
    method: 'post',
    path: `/v1/agents/{agent}/import/${kind}`,
    summary: `Import ${kind}`,
    request: { params, body: jsonBody(z.strictObject({ items: Items, ...RecordOptions.shape })) },
    responses: outcomeResponses,
  });

  const shape: z.ZodType = carrier.shape;
  const get = createRoute({
    method: 'get',
    path: `/v1/agents/{agent}/export/${kind}`,
    summary: `Read all ${kind}, in the form that an import takes`,
    request: { params, query: pageQuery(200) },
    responses: { 200: json('In the order in which to import them', pageOf(shape)), ...problems },
  });

  api.openapi(put, async (c) => {
    const { items, ...options } = c.req.valid('json');
    const workspace = await openWorkspace(c.var.user, c.req.valid('param'));
    return c.json({ outcomes: await importRecords(workspace, carrier, items, options) }, 200);
  });

  api.openapi(get, async (c) => {
    const { limit, cursor } = c.req.valid('query');
    const workspace = await openWorkspace(c.var.user, c.req.valid('param'));
    const page = await takePage(
      carrier.all(workspace, positionOf(cursor)),
      limit,
      ({ position }) => position,
    );
    return c.json(
      mapPage(page, ({ item }) => shape.encode(item)),
      200,
    );
  });
}
