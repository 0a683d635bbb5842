import { createRoute, z } from '@hono/zod-openapi';
import type { Api, Feature } from '../../core/feature.ts';
import { recordsIn } from '../../core/lifecycle/hooks.ts';
import { ImportOptions } from '../../core/lifecycle/import-outcome.ts';
import { STANDARD_NAMES } from '../../core/workspace/prompt-files.ts';
import { AgentParams, json, jsonBody, openWorkspace, problems } from '../../http/api.ts';
import { addCarrierRoutes, outcomeResponses } from '../../http/carrier-routes.ts';
import { pageOf, pageQuery, positionOf, takePage } from '../../http/paging.ts';
import type { RecordType } from '../../platform/record-type.ts';
import { addAliasRoutes } from './aliases.ts';
import { exportFiles, exportPersonalSkills, OutgoingFile } from './export-files.ts';
import {
  dropTemplates,
  IncomingFile,
  importFiles,
  importPersonalSkills,
  MAX_FILES_AT_ONCE,
} from './import-files.ts';
import { plainCarrier } from './plain-carrier.ts';
import { transcripts } from './transcripts.ts';

const A = '/v1/agents/{agent}';
const params = AgentParams;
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
  responses: outcomeResponses,
});

const putSkills = createRoute({
  method: 'post',
  path: '/v1/import/skills',
  summary: 'Import the files of personal skills',
  request: { body: jsonBody(Files) },
  responses: outcomeResponses,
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

export function addRoutes(api: Api, features: Feature[]): void {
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

  addAliasRoutes(api);
  addCarrierRoutes(api, 'transcripts', transcripts);
  addKindRoutes(api, recordsIn(features));
}

/** Lists every kind of record that an export has, and carries those that travel as they are stored. */
function addKindRoutes(api: Api, types: RecordType[]): void {
  const exported = types.flatMap((type) => (typeof type.export === 'object' ? { type, ...type.export } : []));
  for (const one of exported)
    if ('prefix' in one) addCarrierRoutes(api, one.as, plainCarrier(one.type, one.prefix));

  const items = exported.map(({ as }) => ({ kind: as }));
  const Kind = z.object({ kind: z.enum(items.map(({ kind }) => kind)) });
  const kinds = createRoute({
    method: 'get',
    path: '/v1/export/kinds',
    summary: 'List the kinds of record that can be exported and imported',
    responses: { 200: json('Each has its own routes under an agent', pageOf(Kind)), ...problems },
  });
  api.openapi(kinds, (c) => c.json({ items, nextCursor: null }, 200));
}
