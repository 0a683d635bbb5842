import { createRoute, z } from '@hono/zod-openapi';
import { awaitForget, forget, Removed, Target, type Tombstone } from '../../erasure/tombstones.ts';
import { iso } from '../../platform/clock.ts';
import { AgentParams, type Api, Instant, json, jsonBody, problems } from '../api.ts';
import { holdOpen, WaitQuery } from '../waiting.ts';

const WAIT_SECONDS = 20;

const ForgetView = z
  .object({
    id: z.string(),
    status: z.enum(['pending', 'done']),
    removed: Removed.nullable(),
    createdAt: Instant,
  })
  .openapi('Forget');
type ForgetView = z.infer<typeof ForgetView>;

function view({ id, removed, createdAt }: Tombstone): ForgetView {
  return { id, status: removed ? 'done' : 'pending', removed, createdAt: iso(createdAt) };
}

const start = createRoute({
  method: 'post',
  path: '/v1/agents/{agent}/memory/forget',
  summary: 'Erase a note, a fact or a session from every copy',
  description: 'This cannot be undone. It fails any turn that the agent is in.',
  request: {
    params: AgentParams,
    query: z.object({ wait: WaitQuery.shape.wait.unwrap().default(WAIT_SECONDS) }),
    body: jsonBody(Target),
  },
  responses: { 200: json('Done', ForgetView), 202: json('Still under way', ForgetView), ...problems },
});

const get = createRoute({
  method: 'get',
  path: '/v1/agents/{agent}/memory/forget/{id}',
  summary: 'See whether a forget is done',
  request: {
    params: AgentParams.extend({ id: z.string().regex(/^\w{1,64}$/, 'is not the id of a forget') }),
    query: WaitQuery,
  },
  responses: { 200: json('The forget', ForgetView), ...problems },
});

export function forgetRoutes(api: Api): void {
  api.openapi(start, async (c) => {
    const { agent } = c.req.valid('param');
    const begun = await forget(c.var.user, agent, c.req.valid('json'));
    const now = await holdOpen(c, c.req.valid('query').wait, (signal) =>
      awaitForget(c.var.user, agent, begun.id, signal),
    ).catch(() => begun);
    return now.removed ? c.json(view(now), 200) : c.json(view(now), 202);
  });

  api.openapi(get, async (c) => {
    const { agent, id } = c.req.valid('param');
    const { wait } = c.req.valid('query');
    return c.json(view(await holdOpen(c, wait, (signal) => awaitForget(c.var.user, agent, id, signal))), 200);
  });
}
