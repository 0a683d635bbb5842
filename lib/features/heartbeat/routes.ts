import { createRoute, z } from '@hono/zod-openapi';
import type { Context } from 'hono';
import type { Api, ApiEnv } from '../../core/feature.ts';
import type { Workspace } from '../../core/workspace/workspace.ts';
import { AgentParams, json, jsonBody, openWorkspace, problems } from '../../http/api.ts';
import { pause, SECOND, withDeadline } from '../../platform/clock.ts';
import { openChecklist } from './checklist.ts';
import {
  answerProposal,
  askForReading,
  changeHeartbeat,
  confirmPlan,
  correctItem,
  undoCorrection,
} from './choices.ts';
import { addHookRoutes } from './hook-routes.ts';
import { callHeartbeat, callHeartbeatIfIdle } from './look-record.ts';
import { Correction } from './meaning.ts';
import { HeartbeatSettings } from './state.ts';
import { viewOf } from './view.ts';
import { HeartbeatView } from './view-schema.ts';

export { addSignalRoute as addPublicRoutes } from './hook-routes.ts';

const POLL_MS = 250;
/** A wait ends this long before the front would cut the request off. */
const MARGIN_MS = 5 * SECOND;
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
  request: { params: ItemParams, body: jsonBody(Correction) },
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
  summary: 'Confirm the rate of the plan that `toConfirm` names',
  request: { params: AgentParams, body: jsonBody(z.strictObject({ plan: z.string().max(100) })) },
  responses,
});

const answer = createRoute({
  method: 'post',
  path: `${path}/proposals/{id}`,
  summary: "Accept or decline the model's reading of a time that code has read",
  request: {
    params: ItemParams,
    body: jsonBody(z.strictObject({ decision: z.enum(['accept', 'decline']) })),
  },
  responses,
});

export function addRoutes(api: Api): void {
  addHookRoutes(api);

  api.openapi(get, async (c) => {
    const workspace = await openWorkspace(c.var.user, c.req.valid('param'));
    return c.json(await viewOnceRead(c, workspace, c.req.valid('query').wait ?? 0), 200);
  });

  api.openapi(patch, (c) =>
    viewAfter(c, c.req.valid('param'), (workspace) => changeHeartbeat(workspace, () => c.req.valid('json'))),
  );
  api.openapi(correct, (c) =>
    viewAfter(c, c.req.valid('param'), (workspace) =>
      correctItem(workspace, c.req.valid('param').id, c.req.valid('json')),
    ),
  );
  api.openapi(undo, (c) =>
    viewAfter(c, c.req.valid('param'), (workspace) => undoCorrection(workspace, c.req.valid('param').id)),
  );
  api.openapi(reread, (c) => viewAfter(c, c.req.valid('param'), askForReading));
  api.openapi(confirm, (c) =>
    viewAfter(c, c.req.valid('param'), (workspace) => confirmPlan(workspace, c.req.valid('json').plan)),
  );
  api.openapi(answer, (c) =>
    viewAfter(c, c.req.valid('param'), (workspace) =>
      answerProposal(workspace, c.req.valid('param').id, c.req.valid('json').decision),
    ),
  );

  api.openapi(run, async (c) => {
    const { user, agent } = await openWorkspace(c.var.user, c.req.valid('param'));
    await user.records.commit([callHeartbeat(user, agent, true)]);
    return c.body(null, 202);
  });
}

async function view(
  { var: { settings, user } }: Context<ApiEnv>,
  workspace: Workspace,
): Promise<HeartbeatView> {
  return viewOf(await openChecklist(workspace), settings, user.clock.now());
}

async function viewAfter(
  c: Context<ApiEnv>,
  params: { agent: string },
  change: (workspace: Workspace) => Promise<void>,
) {
  const workspace = await openWorkspace(c.var.user, params);
  await change(workspace);
  return c.json(await view(c, workspace), 200);
}

async function viewOnceRead(
  c: Context<ApiEnv>,
  workspace: Workspace,
  seconds: number,
): Promise<HeartbeatView> {
  const { user, agent } = workspace;
  let seen = await view(c, workspace);
  if (seen.reading.status !== 'reading') return seen;

  // A file that was put straight into storage, or is from before there were readings, may have no look pending.
  await user.records.commit([await callHeartbeatIfIdle(user, agent)]);
  const ms = Math.min(seconds * SECOND, c.var.maxHoldMs - MARGIN_MS);
  if (ms <= 0) return seen;
  return withDeadline(c.req.raw.signal, ms, async (signal) => {
    while (seen.reading.status === 'reading' && !signal.aborted) {
      await pause(POLL_MS, signal);
      seen = await view(c, workspace);
    }
    return seen;
  });
}
