import { createRoute, z } from '@hono/zod-openapi';
import type { Api, Feature } from '../../core/feature.ts';
import {
  MAX_MATCHES,
  Match,
  matchKindsIn,
  Place,
  Removed,
  Unreached,
} from '../../core/lifecycle/forget/matches.ts';
import { preview } from '../../core/lifecycle/forget/preview.ts';
import {
  awaitForget,
  forget,
  ONE_TARGET,
  TARGETS,
  type Target,
  type Tombstone,
} from '../../core/lifecycle/forget/tombstones.ts';
import { recordsIn } from '../../core/lifecycle/hooks.ts';
import { iso } from '../../platform/clock.ts';
import { AgentParams, Instant, json, jsonBody, openWorkspace, problems } from '../api.ts';
import { holdOpen, WaitQuery } from '../waiting.ts';

const WAIT_SECONDS = 20;
const PREVIEW_SECONDS = 120;

const choices = {
  dryRun: z.boolean().optional().openapi({ description: 'Change nothing, and list what would go.' }),
  only: z
    .array(z.string().regex(/^[0-9a-f]{24}$/, 'is not the id of a match'))
    .min(1, 'choose at least one match')
    .max(2 * MAX_MATCHES)
    .optional()
    .openapi({ description: 'Erase just these matches or near matches of a preview.' }),
};

const Body = z.union(
  [TARGETS.path.extend(choices), TARGETS.text.extend(choices), TARGETS.session.extend(choices)],
  ONE_TARGET,
);

/** A preview and a forget share one shape, so that a client has one type for this route's answers. */
const forgetView = (kinds: string[]) => {
  const kind = z.enum(kinds);
  const MatchView = z.object({ ...Match.shape, kind }).openapi('ForgetMatch');
  return z
    .object({
      id: z.string().openapi({ description: 'Empty for a preview.' }),
      status: z.enum(['pending', 'done', 'preview']),
      removed: Removed.extend({ touched: z.array(Place.extend({ kind })) }).nullable(),
      createdAt: Instant,
      matches: z.array(MatchView).optional().openapi({ description: 'In a preview: what would go.' }),
      nearMatches: z
        .array(MatchView)
        .optional()
        .openapi({ description: 'In a preview: what goes only if it is chosen.' }),
      unreached: z
        .array(Unreached)
        .optional()
        .openapi({ description: 'In a preview: where something may stay.' }),
      complete: z
        .boolean()
        .optional()
        .openapi({ description: 'In a preview: false if a limit cut the lists short.' }),
    })
    .openapi('Forget');
};
type ForgetView = z.infer<ReturnType<typeof forgetView>>;

function view({ id, removed, createdAt }: Tombstone): ForgetView {
  return { id, status: removed ? 'done' : 'pending', removed, createdAt: iso(createdAt) };
}

/**
 * Puts the name of the forgotten file or session into the result, for the caller who gave that name. The
 * stored result does not keep it.
 */
function withTargetName(tombstone: Tombstone, target: Target): Tombstone {
  const { removed } = tombstone;
  if (!removed || 'text' in target) return tombstone;
  const [kind, where] = 'path' in target ? ['file', target.path] : ['session', target.session];
  const touched = removed.touched.map((place) =>
    place.kind === kind && place.whole ? { ...place, where } : place,
  );
  return { ...tombstone, removed: { ...removed, touched } };
}

const routesFor = (ForgetView: ReturnType<typeof forgetView>) => ({
  start: createRoute({
    method: 'post',
    path: '/v1/agents/{agent}/memory/forget',
    summary: 'Erase a note, a fact or a session from every copy',
    description:
      'This cannot be undone, so preview it with `dryRun`. It fails any turn that the agent is in.',
    request: {
      params: AgentParams,
      query: z.object({ wait: WaitQuery.shape.wait.unwrap().default(WAIT_SECONDS) }),
      body: jsonBody(Body),
    },
    responses: {
      200: json('Done, or the preview', ForgetView),
      202: json('Still under way', ForgetView),
      ...problems,
    },
  }),
  get: createRoute({
    method: 'get',
    path: '/v1/agents/{agent}/memory/forget/{id}',
    summary: 'See whether a forget is done',
    request: {
      params: AgentParams.extend({ id: z.string().regex(/^\w{1,64}$/, 'is not the id of a forget') }),
      query: WaitQuery,
    },
    responses: { 200: json('The forget', ForgetView), ...problems },
  }),
});

export function forgetRoutes(api: Api, features: Feature[]): void {
  const { start, get } = routesFor(forgetView(matchKindsIn(recordsIn(features))));

  api.openapi(start, async (c) => {
    const { agent } = c.req.valid('param');
    const { dryRun, only, ...target } = c.req.valid('json');

    if (dryRun) {
      const workspace = await openWorkspace(c.var.user, { agent });
      const { matches, nearMatches, unreached, complete } = await holdOpen(c, PREVIEW_SECONDS, (signal) =>
        preview(workspace, features, { target, only }, signal),
      );
      const lists = {
        matches: [...matches.values()],
        nearMatches: [...nearMatches.values()],
        unreached,
        complete,
      };
      const createdAt = iso(c.var.user.clock.now());
      return c.json({ id: '', status: 'preview' as const, removed: null, createdAt, ...lists }, 200);
    }

    const started = await forget(c.var.user, agent, target, only);
    const now = await holdOpen(c, c.req.valid('query').wait, (signal) =>
      awaitForget(c.var.user, agent, started.id, signal),
    ).catch(() => started);
    return now.removed ? c.json(view(withTargetName(now, target)), 200) : c.json(view(now), 202);
  });

  api.openapi(get, async (c) => {
    const { agent, id } = c.req.valid('param');
    const { wait } = c.req.valid('query');
    return c.json(view(await holdOpen(c, wait, (signal) => awaitForget(c.var.user, agent, id, signal))), 200);
  });
}
