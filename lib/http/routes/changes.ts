import { createRoute, z } from '@hono/zod-openapi';
import type { Api, Feature } from '../../core/feature.ts';
import { changesSince, topicNames } from '../../core/lifecycle/change-feed.ts';
import { recordsIn } from '../../core/lifecycle/hooks.ts';
import { json, problems } from '../api.ts';

const routeFor = (topics: string[]) =>
  createRoute({
    method: 'get',
    path: '/v1/changes',
    summary: 'Learn what has changed since you last asked',
    request: { query: z.object({ cursor: z.string().max(8000).optional() }) },
    responses: {
      200: json(
        'What to load again; with no cursor, everything',
        z.object({
          items: z.array(z.object({ what: z.enum(topics), agent: z.string().optional() })),
          nextCursor: z.string(),
        }),
      ),
      ...problems,
    },
  });

export function changeRoutes(api: Api, features: Feature[]): void {
  const types = recordsIn(features);
  api.openapi(routeFor(topicNames(types)), async (c) => {
    const { items, cursor } = await changesSince(c.var.user, types, c.req.valid('query').cursor);
    return c.json({ items, nextCursor: cursor }, 200);
  });
}
