import { createRoute, z } from '@hono/zod-openapi';
import type { Api } from '../../core/feature.ts';
import { Trust } from '../../core/workspace/labels.ts';
import { AgentParams, Instant, json, openWorkspace, problems } from '../../http/api.ts';
import { holdOpen } from '../../http/waiting.ts';
import { addDreamRoutes } from './dreaming/routes.ts';
import { reindex } from './indexing/indexer.ts';
import { indexStatus } from './indexing/status.ts';
import { lookUp } from './search/lookup.ts';
import { MATCH_KINDS } from './search/matches.ts';
import { MAX_QUERY_CHARS } from './search/search.ts';

const DEFAULT_LIMIT = 6;
const MAX_LIMIT = 200;
const MAX_CHARS = 20_000;
const DEFAULT_CHARS_EACH = 700;
const DEEP_STATUS_SECONDS = 20;

const Mode = z.enum(['hybrid', 'keyword']);

const MatchView = z.object({
  by: z.enum(MATCH_KINDS),
  lines: z.array(z.number()).describe('The lines that match'),
  excerpt: z.string().describe('The text to show a person. It starts at a match'),
  excerptLine: z.number().describe('The line on which the excerpt starts'),
  highlights: z
    .array(z.object({ start: z.number(), end: z.number() }))
    .describe("The query's words in the excerpt, as UTF-16 offsets with the end excluded"),
});

const SearchView = z
  .object({
    mode: Mode,
    notices: z.array(z.string()).describe("How the search was degraded, in the user's language"),
    faults: z.array(z.string()).describe('The causes that an operator should fix'),
    items: z.array(
      z.object({
        path: z.string(),
        kind: z.enum(['note', 'conversation']),
        startLine: z.number(),
        endLine: z.number(),
        text: z.string(),
        score: z.number(),
        date: z.string().nullable(),
        trust: Trust,
        match: MatchView.nullable().describe('Null if the result only fills the budget'),
      }),
    ),
    nextCursor: z.null(),
  })
  .openapi('SearchResults');

const ModelView = z.object({
  id: z.string(),
  state: z.string(),
  progress: z.number().optional(),
  problem: z.string().optional(),
});

const StatusView = z
  .object({
    pending: z.number(),
    mode: Mode,
    embedder: ModelView.nullable(),
    reranker: ModelView.nullable(),
    files: z.number(),
    exchanges: z.number(),
    lines: z.number(),
    problems: z.array(z.string()),
    updatedAt: Instant.nullable(),
    deep: z
      .object({
        drifted: z.number(),
        vectors: z.number(),
        vectorIndex: z.boolean(),
        embedderWorks: z.boolean().nullable(),
      })
      .optional(),
  })
  .openapi('MemoryStatus');

const search = createRoute({
  method: 'get',
  path: '/v1/agents/{agent}/memory/search',
  summary: 'Search notes and past conversations',
  request: {
    params: AgentParams,
    query: z.object({
      q: z.string().max(MAX_QUERY_CHARS).regex(/\S/, 'must not be empty'),
      limit: z.coerce.number().int().min(1).max(MAX_LIMIT).optional(),
      maxChars: z.coerce
        .number()
        .int()
        .min(2)
        .max(MAX_CHARS)
        .optional()
        .openapi({ description: 'With no limit, the results fill this' }),
      within: z.enum(['all', 'notes', 'conversations']).default('all'),
      fill: z.stringbool().optional().openapi({
        type: 'boolean',
        description: 'Also give the nearest passages that do not match. By default, only with maxChars',
      }),
    }),
  },
  responses: { 200: json('Best first', SearchView), ...problems },
});

const status = createRoute({
  method: 'get',
  path: '/v1/agents/{agent}/memory/status',
  summary: 'See how far the index is behind',
  request: {
    params: AgentParams,
    query: z.object({ deep: z.stringbool().optional().openapi({ type: 'boolean' }) }),
  },
  responses: { 200: json('The index', StatusView), ...problems },
});

const rebuild = createRoute({
  method: 'post',
  path: '/v1/agents/{agent}/memory/reindex',
  summary: 'Throw the index away and build it again',
  request: { params: AgentParams },
  responses: { 202: json('Begun. The status shows its progress', z.object({})), ...problems },
});

export function addRoutes(api: Api): void {
  addDreamRoutes(api);

  api.openapi(search, async (c) => {
    const { q: query, within, maxChars, ...given } = c.req.valid('query');
    const { limit = maxChars ? MAX_CHARS : DEFAULT_LIMIT, fill = maxChars !== undefined } = given;
    const { signal } = c.req.raw;
    const budget = {
      limit,
      maxChars: maxChars ?? Math.min(MAX_CHARS, Math.max(2, limit) * DEFAULT_CHARS_EACH),
    };
    const workspace = await openWorkspace(c.var.user, c.req.valid('param'));
    return c.json(
      {
        ...(await lookUp(workspace, { query, within, fill, signal, settings: c.var.settings, ...budget })),
        nextCursor: null,
      },
      200,
    );
  });

  api.openapi(status, async (c) => {
    const workspace = await openWorkspace(c.var.user, c.req.valid('param'));
    const { deep = false } = c.req.valid('query');
    return c.json(
      await holdOpen(c, DEEP_STATUS_SECONDS, (signal) =>
        indexStatus(workspace, { deep, settings: c.var.settings }, signal),
      ),
      200,
    );
  });

  api.openapi(rebuild, async (c) => {
    await reindex(await openWorkspace(c.var.user, c.req.valid('param')));
    return c.json({}, 202);
  });
}
