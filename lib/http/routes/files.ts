import { createRoute, type RouteConfig, z } from '@hono/zod-openapi';
import { iso } from '../../platform/clock.ts';
import { Fault } from '../../platform/fault.ts';
import { LineRange } from '../../workspace/labels.ts';
import { deleteAsOwner, missingFile, putAsOwner } from '../../workspace/owner-changes.ts';
import type { FileVersion } from '../../workspace/workspace.ts';
import { AgentParams, type Api, Instant, json, openWorkspace, problems } from '../api.ts';
import { mapPage, pageOf, pageQuery, positionOf, takePage } from '../paging.ts';

const FileParams = AgentParams.extend({ path: z.string().openapi({ description: 'May hold slashes' }) });
const Conditions = z.object({ 'if-match': z.string().optional(), 'if-none-match': z.string().optional() });
const FileView = z.object({ path: z.string(), size: z.number() }).openapi('File');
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
const bytes = { 'application/octet-stream': { schema: { type: 'string', format: 'binary' } } } as const;

/** A browser must never run a workspace file as a page. */
const INERT = {
  'content-type': 'application/octet-stream',
  'x-content-type-options': 'nosniff',
  'content-security-policy': 'sandbox',
};

const list = createRoute({
  method: 'get',
  path: '/v1/agents/{agent}/files',
  summary: 'List the files of a workspace, at every depth',
  request: { params: AgentParams, query: pageQuery(1000) },
  responses: { 200: json('By path', pageOf(FileView)), ...problems },
});

const get = createRoute({
  method: 'get',
  path: '/v1/agents/{agent}/files/{path}',
  summary: 'Read a file, or one of its versions',
  request: {
    params: FileParams,
    query: z.object({
      version: z
        .string()
        .regex(/^[\w.+=-]{1,200}$/)
        .optional(),
    }),
  },
  responses: { 200: { description: 'Its bytes, with an ETag', content: bytes }, ...problems },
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

const versions = createRoute({
  method: 'get',
  path: '/v1/agents/{agent}/versions/{path}',
  summary: "List a file's versions",
  request: { params: FileParams, query: pageQuery(20) },
  responses: { 200: json('Newest first', pageOf(VersionView)), ...problems },
});

export function fileRoutes(api: Api): void {
  /** OpenAPI cannot say that a parameter holds slashes, so the router is given a pattern of its own. */
  function deep<Route extends RouteConfig>(route: Route): Route {
    api.openAPIRegistry.registerPath(route);
    return { ...route, path: route.path.replace('{path}', ':path{[\\s\\S]+}'), hide: true };
  }

  api.openapi(list, async (c) => {
    const { limit, cursor } = c.req.valid('query');
    const workspace = await openWorkspace(c.var.user, c.req.valid('param'));
    const page = await takePage(workspace.list('', { after: positionOf(cursor) }), limit, ({ key }) => key);
    return c.json(
      mapPage(page, ({ key, size }) => ({ path: key, size })),
      200,
    );
  });

  api.openapi(deep(get), async (c) => {
    const params = c.req.valid('param');
    const file = await (await openWorkspace(c.var.user, params)).read(
      params.path,
      c.req.valid('query').version,
    );
    if (!file) throw missingFile(params.path);
    return c.body(new Uint8Array(file.body), 200, { ...INERT, etag: `"${file.etag}"` });
  });

  api.openapi(deep(put), async (c) => {
    const params = c.req.valid('param');
    const body = Buffer.from(await c.req.arrayBuffer());
    const etag = await putAsOwner(
      await openWorkspace(c.var.user, params),
      params.path,
      body,
      expectation(c.req.valid('header')),
    );
    return c.json({ path: params.path, size: body.length }, 200, { etag: `"${etag}"` });
  });

  api.openapi(deep(remove), async (c) => {
    const params = c.req.valid('param');
    await deleteAsOwner(
      await openWorkspace(c.var.user, params),
      params.path,
      expectation(c.req.valid('header')),
    );
    return c.body(null, 204);
  });

  api.openapi(deep(versions), async (c) => {
    const params = c.req.valid('param');
    const { limit, cursor } = c.req.valid('query');
    const all = (await openWorkspace(c.var.user, params)).versions(params.path);
    const page = await takePage(olderThan(positionOf(cursor), all), limit, ({ id }) => id);
    if (page.items.length === 0 && !cursor) throw missingFile(params.path);
    return c.json(mapPage(page, viewVersion), 200);
  });
}

function expectation(headers: z.infer<typeof Conditions>): (etag: string | undefined) => boolean {
  const names = (header: string, etag: string | undefined) =>
    etag !== undefined &&
    header.split(',').some((tag) => ['*', etag].includes(tag.trim().replace(/^W\/|"/g, '')));
  const { 'if-match': match, 'if-none-match': noneMatch } = headers;
  return (etag) =>
    (match === undefined || names(match, etag)) && (noneMatch === undefined || !names(noneMatch, etag));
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

function viewVersion({ id, size, deleted, author, untrusted, at }: FileVersion) {
  return { id, size, deleted, author, untrustedLines: untrusted, createdAt: iso(at) };
}
