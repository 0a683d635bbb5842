import { createRoute, z } from '@hono/zod-openapi';
import { Change, changesSince } from '../../sync/changes.ts';
import { type Api, json, problems } from '../api.ts';

const get = createRoute({
  method: 'get',
  path: '/v1/changes',
  summary: 'Learn what has changed since you last asked',
  request: { query: z.object({ cursor: z.string().max(8000).optional() }) },
  responses: {
    200: json(
      'What to load again; with no cursor, everything',
      z.object({ items: z.array(Change), nextCursor: z.string() }),
    ),
    ...problems,
  },
});

export function changeRoutes(api: Api): void {
  api.openapi(get, async (c) => {
    const { items, cursor } = await changesSince(c.var.user, c.req.valid('query').cursor);
    return c.json({ items, nextCursor: cursor }, 200);
  });
}
