import { createRoute, z } from '@hono/zod-openapi';
import { whileFree } from '../../core/accounts/agents.ts';
import type { Api } from '../../core/feature.ts';
import type { Workspace } from '../../core/workspace/workspace.ts';
import { AgentParams, Instant, json, jsonBody, openWorkspace, problems } from '../../http/api.ts';
import { iso, isoOrNull, MINUTE } from '../../platform/clock.ts';
import { put, unchanged } from '../../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../../platform/records.ts';
import type { Cadence } from './cadence.ts';
import { addHookRoutes } from './hook-routes.ts';
import { readItems } from './items.ts';
import {
  callHeartbeat,
  Heartbeat,
  HeartbeatRecord,
  HeartbeatSettings,
  heartbeatKey,
  readHeartbeat,
  Skip,
} from './state.ts';

export { addSignalRoute as addPublicRoutes } from './hook-routes.ts';

const HeartbeatView = z
  .object({
    ...HeartbeatSettings.shape,
    nextBeatAt: Instant.nullable(),
    lastBeat: z.object({ ...Heartbeat.shape.lastBeat.unwrap().shape, at: Instant }).nullable(),
    lastLook: z.object({ at: Instant, skipped: Skip.nullable() }).nullable(),
    items: z.array(
      z.object({
        id: z.string(),
        text: z.string(),
        line: z.number(),
        cadence: z.string(),
        lastAt: Instant.nullable(),
        silentBeats: z.number(),
      }),
    ),
    problem: z.string().nullable(),
  })
  .openapi('Heartbeat');
type HeartbeatView = z.infer<typeof HeartbeatView>;

const path = '/v1/agents/{agent}/heartbeat';
const responses = { 200: json('The heartbeat', HeartbeatView), ...problems };

const get = createRoute({
  method: 'get',
  path,
  summary: 'See when the next beat is, and why the last ran or was skipped',
  request: { params: AgentParams },
  responses,
});

const patch = createRoute({
  method: 'patch',
  path,
  summary: "Change the heartbeat's settings",
  request: { params: AgentParams, body: jsonBody(HeartbeatSettings.partial()) },
  responses,
});

const run = createRoute({
  method: 'post',
  path,
  summary: 'Beat now, on every open item',
  request: { params: AgentParams },
  responses: { 202: { description: 'It runs unless there is nothing to look at' }, ...problems },
});

export function addRoutes(api: Api): void {
  addHookRoutes(api);

  api.openapi(get, async (c) =>
    c.json(await view(await openWorkspace(c.var.user, c.req.valid('param'))), 200),
  );

  api.openapi(patch, async (c) => {
    const workspace = await openWorkspace(c.var.user, c.req.valid('param'));
    const { user, agent } = workspace;
    await untilUncontended(async () => {
      const { state, stored } = await readHeartbeat(user, agent);
      const changed = put(
        HeartbeatRecord,
        heartbeatKey(agent),
        { ...state, ...c.req.valid('json') },
        { expect: unchanged(stored) },
      );
      return (
        (await user.records.commit([await whileFree(user, agent), changed, callHeartbeat(user, agent)])).ok ||
        CONTENDED
      );
    });
    return c.json(await view(workspace), 200);
  });

  api.openapi(run, async (c) => {
    const { user, agent } = await openWorkspace(c.var.user, c.req.valid('param'));
    await user.records.commit([callHeartbeat(user, agent, true)]);
    return c.body(null, 202);
  });
}

async function view(workspace: Workspace): Promise<HeartbeatView> {
  const [{ state }, { items, problem }] = await Promise.all([
    readHeartbeat(workspace.user, workspace.agent),
    readItems(workspace),
  ]);
  const { enabled, everyMinutes, maxPerDay, lastBeat, lastLook } = state;
  return {
    ...{ enabled, everyMinutes, maxPerDay },
    nextBeatAt: isoOrNull(enabled ? state.nextBeatAt : null),
    lastBeat: lastBeat && { ...lastBeat, at: iso(lastBeat.at) },
    lastLook: lastLook && { ...lastLook, at: iso(lastLook.at) },
    items: items.map(({ id, text, line, cadence }) => {
      const { lastAt = null, silent = 0 } = state.items[id] ?? {};
      return {
        id,
        text,
        line: line + 1,
        cadence: describeCadence(cadence),
        lastAt: isoOrNull(lastAt),
        silentBeats: silent,
      };
    }),
    problem: problem ?? null,
  };
}

function describeCadence(cadence: Cadence | undefined): string {
  if (!cadence) return 'standing';
  return cadence.kind === 'every'
    ? `every ${cadence.ms / MINUTE} minutes`
    : `cron ${cadence.exprs.join(', ')}`;
}
