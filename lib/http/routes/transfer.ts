import { createRoute, z } from '@hono/zod-openapi';
import { commitments } from '../../transfer/carriers/commitments.ts';
import { schedules } from '../../transfer/carriers/schedules.ts';
import { tasks } from '../../transfer/carriers/tasks.ts';
import { transcripts } from '../../transfer/carriers/transcripts.ts';
import { exportFiles, exportPersonalSkills, OutgoingFile } from '../../transfer/export-files.ts';
import {
  dropTemplates,
  IncomingFile,
  importFiles,
  importPersonalSkills,
  MAX_FILES_AT_ONCE,
} from '../../transfer/import-files.ts';
import { type Carrier, importRecords, RecordOptions } from '../../transfer/import-records.ts';
import { ImportOptions, Outcome } from '../../transfer/outcome.ts';
import { STANDARD_NAMES } from '../../workspace/prompt-files.ts';
import { AgentParams, type Api, json, jsonBody, openWorkspace, problems } from '../api.ts';
import { mapPage, pageOf, pageQuery, positionOf, takePage } from '../paging.ts';

const MAX_RECORDS_AT_ONCE = 50;

const A = '/v1/agents/{agent}';
const params = AgentParams;
const Outcomes = z.object({ outcomes: z.array(Outcome) });
const outcomes = { 200: json('One outcome for each item, in order', Outcomes), ...problems };
const filePage = { 200: json('By path', pageOf(OutgoingFile)), ...problems };
const Files = z.strictObject({ files: z.array(IncomingFile).max(MAX_FILES_AT_ONCE), ...ImportOptions.shape });

const putFiles = createRoute({
  method: 'post',
  path: `${A}/import/files`,
  summary: 'Import files, keeping those that were changed here',
  request: {
    params,
    body: jsonBody(
      Files.extend({
        dropTemplates: z
          .array(z.enum(STANDARD_NAMES))
          .default([])
          .openapi({ description: 'Standard files to delete, if they are untouched templates' }),
      }),
    ),
  },
  responses: outcomes,
});

const putSkills = createRoute({
  method: 'post',
  path: '/v1/import/skills',
  summary: 'Import the files of personal skills',
  request: { body: jsonBody(Files) },
  responses: outcomes,
});

const getFiles = createRoute({
  method: 'get',
  path: `${A}/export/files`,
  summary: 'Read every file, with its labels',
  request: { params, query: pageQuery(500) },
  responses: filePage,
});

const getSkills = createRoute({
  method: 'get',
  path: '/v1/export/skills',
  summary: 'Read the files of your personal skills',
  request: { query: pageQuery(500) },
  responses: filePage,
});

export function transferRoutes(api: Api): void {
  api.openapi(putFiles, async (c) => {
    const workspace = await openWorkspace(c.var.user, c.req.valid('param'));
    const { files, dropTemplates: names, ...options } = c.req.valid('json');
    const all = await importFiles(workspace, files, options);
    if (!options.dryRun) await dropTemplates(workspace, names);
    return c.json({ outcomes: all }, 200);
  });

  api.openapi(putSkills, async (c) => {
    const { files, ...options } = c.req.valid('json');
    return c.json({ outcomes: await importPersonalSkills(c.var.user, files, options) }, 200);
  });

  api.openapi(getFiles, async (c) => {
    const { limit, cursor } = c.req.valid('query');
    const files = await exportFiles(
      await openWorkspace(c.var.user, c.req.valid('param')),
      positionOf(cursor),
    );
    return c.json(await takePage(files, limit, ({ path }) => path), 200);
  });

  api.openapi(getSkills, async (c) => {
    const { limit, cursor } = c.req.valid('query');
    return c.json(
      await takePage(exportPersonalSkills(c.var.user, positionOf(cursor)), limit, ({ path }) => path),
      200,
    );
  });

  recordRoutes(api, 'tasks', tasks);
  recordRoutes(api, 'schedules', schedules);
  recordRoutes(api, 'commitments', commitments);
  recordRoutes(api, 'transcripts', transcripts);
}

function recordRoutes<T>(api: Api, kind: string, carrier: Carrier<T>): void {
  // A malformed item is an outcome of its own, so the request's schema takes anything.
  const Items = z
    .array(z.unknown())
    .max(MAX_RECORDS_AT_ONCE)
    .openapi({ description: 'As the export gives them' });
  const put = createRoute({
    method: 'post',
    path: `${A}/import/${kind}`,
    summary: `Import ${kind}`,
    request: { params, body: jsonBody(z.strictObject({ items: Items, ...RecordOptions.shape })) },
    responses: outcomes,
  });
  const shape: z.ZodType = carrier.shape;
  const get = createRoute({
    method: 'get',
    path: `${A}/export/${kind}`,
    summary: `Read all ${kind}, in the form that an import takes`,
    request: { params, query: pageQuery(200) },
    responses: { 200: json('In the order in which to import them', pageOf(shape)), ...problems },
  });

  api.openapi(put, async (c) => {
    const { items, ...options } = c.req.valid('json');
    const place = await openWorkspace(c.var.user, c.req.valid('param'));
    return c.json({ outcomes: await importRecords(place, carrier, items, options) }, 200);
  });

  api.openapi(get, async (c) => {
    const { limit, cursor } = c.req.valid('query');
    const place = await openWorkspace(c.var.user, c.req.valid('param'));
    const page = await takePage(carrier.all(place, positionOf(cursor)), limit, ({ position }) => position);
    return c.json(
      mapPage(page, ({ item }) => shape.encode(item)),
      200,
    );
  });
}
