import { createRoute, z } from '@hono/zod-openapi';
import type { Api } from '../../core/feature.ts';
import { diffOfVersion, restoreVersion } from '../../core/workspace/history.ts';
import { LineRange } from '../../core/workspace/labels.ts';
import { missingFile } from '../../core/workspace/owner-changes.ts';
import type { FileVersion } from '../../core/workspace/workspace.ts';
import { iso } from '../../platform/clock.ts';
import { Fault } from '../../platform/fault.ts';
import { AgentParams, Instant, json, jsonBody, openCaughtUp, openWorkspace, problems } from '../api.ts';
import { DeepPath, deep } from '../deep-route.ts';
import { mapPage, pageOf, pageQuery, positionOf, takePage } from '../paging.ts';

export const VersionId = z.string().regex(/^[\w.+=-]{1,200}$/, 'is not the id of a version');
const params = AgentParams.extend({ path: DeepPath });

const VersionView = z
  .object({
    id: z.string(),
    size: z.number(),
    deleted: z.boolean(),
    author: z.string(),
    untrustedLines: z.array(LineRange),
    createdAt: Instant,
  })
  .openapi('Version');
type VersionView = z.infer<typeof VersionView>;

const DiffView = z.object({ ...VersionView.shape, diff: z.string() }).openapi('Diff');

const list = createRoute({
  method: 'get',
  path: '/v1/agents/{agent}/versions/{path}',
  summary: "List a file's versions",
  request: { params, query: pageQuery(20) },
  responses: { 200: json('Newest first', pageOf(VersionView)), ...problems },
});

const diff = createRoute({
  method: 'get',
  path: '/v1/agents/{agent}/diff/{path}',
  summary: 'See what one version changed; by default the latest',
  request: { params, query: z.object({ version: VersionId.optional() }) },
  responses: { 200: json('The version, with a unified diff from the one before', DiffView), ...problems },
});

const restore = createRoute({
  method: 'post',
  path: '/v1/agents/{agent}/restore',
  summary: 'Make a file as it was at a version. That is a new version, so it can be undone',
  request: { params: AgentParams, body: jsonBody(z.strictObject({ path: z.string(), version: VersionId })) },
  responses: { 204: { description: 'Restored' }, ...problems },
});

export function historyRoutes(api: Api): void {
  api.openapi(deep(api, list), async (c) => {
    const given = c.req.valid('param');
    const { limit, cursor } = c.req.valid('query');
    const all = (await openCaughtUp(c.var.user, given)).versions(given.path);
    const page = await takePage(olderThan(positionOf(cursor), all), limit, ({ id }) => id);
    if (page.items.length === 0 && !cursor) throw missingFile(given.path);
    return c.json(mapPage(page, view), 200);
  });

  api.openapi(deep(api, diff), async (c) => {
    const given = c.req.valid('param');
    const found = await diffOfVersion(
      await openWorkspace(c.var.user, given),
      given.path,
      c.req.valid('query').version,
    );
    return c.json({ ...view(found.version), diff: found.diff }, 200);
  });

  api.openapi(restore, async (c) => {
    const { path, version } = c.req.valid('json');
    await restoreVersion(await openWorkspace(c.var.user, { ...c.req.valid('param'), path }), path, version);
    return c.body(null, 204);
  });
}

async function* olderThan(
  id: string | undefined,
  all: AsyncIterable<FileVersion>,
): AsyncIterable<FileVersion> {
  let past = id === undefined;
  for await (const version of all) {
    if (past) yield version;
    past ||= version.id === id;
  }
  if (!past) throw new Fault('invalid_cursor', 'The cursor is not one that this list gave.');
}

function view({ id, size, deleted, author, untrusted, at }: FileVersion): VersionView {
  return { id, size, deleted, author, untrustedLines: untrusted, createdAt: iso(at) };
}
