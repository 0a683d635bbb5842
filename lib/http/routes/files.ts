import { createRoute, z } from '@hono/zod-openapi';
import type { Api } from '../../core/feature.ts';
import { deleteAsOwner, missingFile, putAsOwner } from '../../core/workspace/owner-changes.ts';
import type { Workspace } from '../../core/workspace/workspace.ts';
import { collected } from '../../platform/blobs.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { AgentParams, json, openCaughtUp, openWorkspace, problems } from '../api.ts';
import { byteResponses, RangeHeader, sendBytes } from '../byte-range.ts';
import { bytes, DeepPath, deep } from '../deep-route.ts';
import { mapPage, pageOf, pageQuery, positionOf, takePage } from '../paging.ts';
import { VersionId } from './history.ts';

const FileParams = AgentParams.extend({ path: DeepPath });
const Conditions = z.object({ 'if-match': z.string().optional(), 'if-none-match': z.string().optional() });
const FileView = z.object({ path: z.string(), size: z.number() }).openapi('File');

const list = createRoute({
  method: 'get',
  path: '/v1/agents/{agent}/files',
  summary: 'List the files of a workspace, at every depth',
  request: {
    params: AgentParams,
    query: pageQuery(1000).extend({
      folder: z
        .string()
        .optional()
        .describe(
          'Lists only what is directly in this folder, or with `/` in the root. A folder’s path ends in `/`',
        ),
    }),
  },
  responses: { 200: json('By path', pageOf(FileView)), ...problems },
});

const get = createRoute({
  method: 'get',
  path: '/v1/agents/{agent}/files/{path}',
  summary: 'Read a file, or one of its versions',
  request: {
    params: FileParams,
    query: z.object({
      version: VersionId.optional(),
    }),
    headers: RangeHeader,
  },
  responses: byteResponses,
});

const put = createRoute({
  method: 'put',
  path: '/v1/agents/{agent}/files/{path}',
  summary: 'Write a file',
  request: { params: FileParams, headers: Conditions, body: { content: bytes } },
  responses: { 200: json('Written, with its ETag', FileView), ...problems },
});

const remove = createRoute({
  method: 'delete',
  path: '/v1/agents/{agent}/files/{path}',
  summary: 'Delete a file, keeping its versions',
  request: { params: FileParams, headers: Conditions },
  responses: { 204: { description: 'Deleted' }, ...problems },
});

export function fileRoutes(api: Api): void {
  api.openapi(list, async (c) => {
    const { limit, cursor, folder } = c.req.valid('query');
    const workspace = await openCaughtUp(c.var.user, c.req.valid('param'));
    const page = await takePage(filesIn(workspace, folder, positionOf(cursor)), limit, ({ key }) => key);
    return c.json(
      mapPage(page, ({ key, size }) => ({ path: key, size })),
      200,
    );
  });

  api.openapi(deep(api, get), async (c) => {
    const params = c.req.valid('param');
    const file = await (await openCaughtUp(c.var.user, params)).read(
      params.path,
      c.req.valid('query').version,
    );
    if (!file) throw missingFile(params.path);
    return sendBytes(c, file);
  });

  api.openapi(deep(api, put), async (c) => {
    const params = c.req.valid('param');
    const body = Buffer.from(await c.req.arrayBuffer());
    const etag = await putAsOwner(
      await openToChange(c.var.user, params, c.req.valid('header')),
      params.path,
      body,
      expectation(c.req.valid('header')),
    );
    return c.json({ path: params.path, size: body.length }, 200, { etag: `"${etag}"` });
  });

  api.openapi(deep(api, remove), async (c) => {
    const params = c.req.valid('param');
    await deleteAsOwner(
      await openToChange(c.var.user, params, c.req.valid('header')),
      params.path,
      expectation(c.req.valid('header')),
    );
    return c.body(null, 204);
  });
}

async function* filesIn(workspace: Workspace, folder: string | undefined, after: string | undefined) {
  if (folder === undefined) return yield* workspace.list('', { after });
  const entries = await collected(workspace.list(folder.replace(/\/$/, ''), { shallow: true }));
  yield* entries.filter(({ key }) => key > (after ?? '')).sort((a, b) => (a.key < b.key ? -1 : 1));
}

/** A change with a condition is checked against the handoff as it was last read. Any other replaces all of it. */
function openToChange(
  user: UserScope,
  params: z.infer<typeof FileParams>,
  headers: z.infer<typeof Conditions>,
) {
  const isConditional = headers['if-match'] !== undefined || headers['if-none-match'] !== undefined;
  return isConditional ? openWorkspace(user, params) : openCaughtUp(user, params);
}

function expectation(headers: z.infer<typeof Conditions>): (etag: string | undefined) => boolean {
  const names = (header: string, etag: string | undefined) =>
    etag !== undefined &&
    header.split(',').some((tag) => ['*', etag].includes(tag.trim().replace(/^W\/|"/g, '')));
  const { 'if-match': match, 'if-none-match': noneMatch } = headers;
  return (etag) =>
    (match === undefined || names(match, etag)) && (noneMatch === undefined || !names(noneMatch, etag));
}
