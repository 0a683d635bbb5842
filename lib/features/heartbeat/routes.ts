import { createRoute, z } from '@hono/zod-openapi';
import { whileFree } from '../../core/accounts/agents.ts';
import type { Api } from '../../core/feature.ts';
import type { Workspace } from '../../core/workspace/workspace.ts';
import { AgentParams, json, jsonBody, openWorkspace, problems } from '../../http/api.ts';
import { iso, isoOrNull, MINUTE } from '../../platform/clock.ts';
import { put, unchanged } from '../../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../../platform/records.ts';
import type { Cadence } from './cadence.ts';
import { addHookRoutes } from './hook-routes.ts';
import { readItems } from './items.ts';
import { Meaning } from './meaning.ts';
import { callHeartbeat, HeartbeatRecord, HeartbeatSettings, heartbeatKey, readHeartbeat } from './state.ts';
import { HeartbeatView } from './view-schema.ts';

export { addSignalRoute as addPublicRoutes } from './hook-routes.ts';

const MAX_WAIT_SECONDS = 50;

const path = '/v1/agents/{agent}/heartbeat';
const responses = { 200: json('The heartbeat', HeartbeatView), ...problems };

const get = createRoute({
  method: 'get',
  path,
  summary: 'See when the next beat is, and why the last ran or was skipped',
  request: {
    params: AgentParams,
    query: z.object({
      wait: z.coerce
        .number()
        .int()
        .min(0)
        .max(MAX_WAIT_SECONDS)
        .optional()
        .describe('Seconds to wait while HEARTBEAT.md is being read'),
    }),
  },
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

const ItemParams = AgentParams.extend({ id: z.string().max(100) });

const correct = createRoute({
  method: 'patch',
  path: `${path}/items/{id}`,
  summary: 'Correct how an item or a note of HEARTBEAT.md was read',
  request: { params: ItemParams, body: jsonBody(Meaning.partial().strict()) },
  responses,
});

const undo = createRoute({
  method: 'delete',
  path: `${path}/items/{id}/correction`,
  summary: 'Undo a correction',
  request: { params: ItemParams },
  responses,
});

const reread = createRoute({
  method: 'post',
  path: `${path}/reading`,
  summary: 'Have HEARTBEAT.md read again',
  request: { params: AgentParams },
  responses,
});

const confirm = createRoute({
  method: 'post',
  path: `${path}/confirmation`,
  summary: 'Confirm the plan that `toConfirm` names: its rate, and its proposals',
  request: { params: AgentParams, body: jsonBody(z.strictObject({ plan: z.string().max(100) })) },
  responses,
});

export function addRoutes(api: Api): void {
  addHookRoutes(api);
  api.openapi(correct, async (c) =>
    c.json(await view(await openWorkspace(c.var.user, c.req.valid('param'))), 200),
  );
  api.openapi(undo, async (c) =>
    c.json(await view(await openWorkspace(c.var.user, c.req.valid('param'))), 200),
  );
  api.openapi(reread, async (c) =>
    c.json(await view(await openWorkspace(c.var.user, c.req.valid('param'))), 200),
  );
  api.openapi(confirm, async (c) =>
    c.json(await view(await openWorkspace(c.var.user, c.req.valid('param'))), 200),
  );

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
        lines: [line + 1],
        kind: cadence ? 'routine' : 'standing',
        timings: [],
        zone: null,
        hours: [],
        when: describeCadence(cadence),
        readBy: 'code',
        proposed: null,
      };
    }),
    notes: [],
    reading: { status: 'read', unreadLines: [] },
    day: { beats: 0, costUsd: 0, wantedBeats: 0, wantedCostUsd: 0, limit: 48, summary: '' },
    toConfirm: null,
    problem: problem ?? null,
  };
}

function describeCadence(cadence: Cadence | undefined): string {
  if (!cadence) return 'standing';
  return cadence.kind === 'every'
    ? `every ${cadence.ms / MINUTE} minutes`
    : `cron ${cadence.exprs.join(', ')}`;
}
