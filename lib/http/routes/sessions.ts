import { createRoute, z } from '@hono/zod-openapi';
import pMap from 'p-map';
import { requireAgent } from '../../core/accounts/agents.ts';
import { wordsFor } from '../../core/accounts/profile.ts';
import type { Api } from '../../core/feature.ts';
import { everyWhole } from '../../core/lifecycle/forget/order.ts';
import { awaitForget, forget } from '../../core/lifecycle/forget/tombstones.ts';
import { resetSession } from '../../core/runs/accept.ts';
import { keys } from '../../core/runs/keys.ts';
import { SessionId, SessionRecord } from '../../core/runs/sessions.ts';
import { setTitle, titleOf } from '../../core/runs/titles.ts';
import { iso } from '../../platform/clock.ts';
import { AgentParams, Instant, json, jsonBody, problems } from '../api.ts';
import { pageOf, pageOfRecords, pageQuery } from '../paging.ts';
import { holdOpen } from '../waiting.ts';

const CONCURRENCY = 16;
const DELETE_SECONDS = 20;

export const SessionParams = AgentParams.extend({ session: SessionId });

const SessionView = z
  .object({ id: z.string(), title: z.string(), createdAt: Instant, updatedAt: Instant })
  .openapi('Session');

const list = createRoute({
  method: 'get',
  path: '/v1/agents/{agent}/sessions',
  summary: "List an agent's sessions",
  request: { params: AgentParams, query: pageQuery() },
  responses: { 200: json('By id', pageOf(SessionView)), ...problems },
});

const rename = createRoute({
  method: 'patch',
  path: '/v1/agents/{agent}/sessions/{session}',
  summary: 'Give a session a title; null goes back to its first words',
  request: {
    params: SessionParams,
    body: jsonBody(z.strictObject({ title: z.string().trim().min(1).max(200).nullable() })),
  },
  responses: { 200: json('Its title', SessionView.pick({ id: true, title: true })), ...problems },
});

const remove = createRoute({
  method: 'delete',
  path: '/v1/agents/{agent}/sessions/{session}',
  summary: "Erase a session's messages, with their files, inbox items and approvals",
  description:
    'Notes, tasks and schedules that came of it stay. Like any forget, it fails a turn that the agent is in.',
  request: { params: SessionParams },
  responses: { 204: { description: 'Erased' }, 202: { description: 'Still being erased' }, ...problems },
});

const reset = createRoute({
  method: 'post',
  path: '/v1/agents/{agent}/sessions/{session}/reset',
  summary: 'Start the conversation afresh, keeping its history',
  request: { params: SessionParams },
  responses: {
    200: json('Later messages start a new conversation', z.object({ id: z.string() })),
    ...problems,
  },
});

export function sessionRoutes(api: Api): void {
  api.openapi(list, async (c) => {
    const [{ user }, { agent }] = [c.var, c.req.valid('param')];
    await requireAgent(user, agent);
    const page = await pageOfRecords(user, SessionRecord, keys.sessions(agent), c.req.valid('query'));
    const words = await wordsFor(user);
    const items = await pMap(
      page.items,
      async ({ id, createdAt, updatedAt }) => ({
        id,
        title: await titleOf(user, { agent, session: id }, words),
        createdAt: iso(createdAt),
        updatedAt: iso(updatedAt),
      }),
      { concurrency: CONCURRENCY },
    );
    return c.json({ ...page, items }, 200);
  });

  api.openapi(rename, async (c) => {
    const [{ user }, ref] = [c.var, c.req.valid('param')];
    await setTitle(user, ref, c.req.valid('json').title);
    return c.json({ id: ref.session, title: await titleOf(user, ref, await wordsFor(user)) }, 200);
  });

  api.openapi(remove, async (c) => {
    const [{ user }, { agent, session }] = [c.var, c.req.valid('param')];
    const started = await forget(user, agent, { session }, ['session', 'inbox', 'approval'].map(everyWhole));
    const now = await holdOpen(c, DELETE_SECONDS, (signal) =>
      awaitForget(user, agent, started.id, signal),
    ).catch(() => started);
    return now.removed ? c.body(null, 204) : c.body(null, 202);
  });

  api.openapi(reset, async (c) => {
    const ref = c.req.valid('param');
    await resetSession(c.var.user, ref);
    return c.json({ id: ref.session }, 200);
  });
}
