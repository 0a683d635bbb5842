import { createRoute, z } from '@hono/zod-openapi';
import type { Api } from '../../core/feature.ts';
import { moveFile } from '../../core/workspace/move.ts';
import type { Workspace } from '../../core/workspace/workspace.ts';
import { iso } from '../../platform/clock.ts';
import { AgentParams, Instant, json, jsonBody, openCaughtUp, openWorkspace, problems } from '../api.ts';
import { pageOf, pageQuery, positionOf, takePage } from '../paging.ts';

const DeletedFile = z
  .object({
    path: z.string(),
    version: z.string().describe('The version to restore'),
    deletedAt: Instant,
  })
  .openapi('DeletedFile');

const move = createRoute({
  method: 'post',
  path: '/v1/agents/{agent}/move',
  summary: 'Rename a file or move it to another folder, with its versions and labels',
  request: { params: AgentParams, body: jsonBody(z.strictObject({ from: z.string(), to: z.string() })) },
  responses: { 204: { description: 'Moved' }, ...problems },
});

const deleted = createRoute({
  method: 'get',
  path: '/v1/agents/{agent}/deleted-files',
  summary: 'List the files that were deleted and can be restored',
  request: { params: AgentParams, query: pageQuery() },
  responses: { 200: json('By path', pageOf(DeletedFile)), ...problems },
});

export function organisingRoutes(api: Api): void {
  api.openapi(move, async (c) => {
    const { from, to } = c.req.valid('json');
    await moveFile(await openCaughtUp(c.var.user, { ...c.req.valid('param'), path: from }), from, to);
    return c.body(null, 204);
  });

  api.openapi(deleted, async (c) => {
    const { limit, cursor } = c.req.valid('query');
    const files = deletedAfter(await openWorkspace(c.var.user, c.req.valid('param')), positionOf(cursor));
    return c.json(await takePage(files, limit, ({ path }) => path), 200);
  });
}

async function* deletedAfter(workspace: Workspace, after = ''): AsyncIterable<z.infer<typeof DeletedFile>> {
  const [paths, present] = await Promise.all([workspace.everyPath(), workspace.listAll()]);
  for (const { key } of present) paths.delete(key);
  for (const path of [...paths].filter((one) => one > after).sort()) {
    let deletedAt: number | undefined;
    for await (const { id, at, deleted } of workspace.versions(path)) {
      deletedAt ??= at;
      if (deleted) continue;
      yield { path, version: id, deletedAt: iso(deletedAt) };
      break;
    }
  }
}
