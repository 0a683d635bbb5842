import { createRoute, z } from '@hono/zod-openapi';
import type { Context } from 'hono';
import type { Api, ApiEnv } from '../../core/feature.ts';
import { AgentParams, Instant, json, jsonBody, openWorkspace, problems } from '../../http/api.ts';
import { mapPage, pageOf, pageOfRecords, pageQuery } from '../../http/paging.ts';
import { holdOpen, WaitQuery } from '../../http/waiting.ts';
import { iso } from '../../platform/clock.ts';
import {
  confirm,
  isBusy,
  propose,
  Request,
  requireTransplant,
  Transplant,
  TransplantRecord,
  transplantsOf,
  undo,
} from './transplant.ts';

const TransplantView = z.object({ ...Transplant.shape, createdAt: Instant }).openapi('Transplant');
type TransplantView = z.infer<typeof TransplantView>;
const view = (transplant: Transplant) => ({ ...transplant, createdAt: iso(transplant.createdAt) });

const ALL = '/v1/agents/{agent}/transplants';
const params = AgentParams.extend({ id: z.string().regex(/^\w{1,64}$/, 'is not the id of a transplant') });
const query = WaitQuery;
const responses = {
  200: json('It is still under way if its status ends in "ing"', TransplantView),
  ...problems,
};

const list = createRoute({
  method: 'get',
  path: ALL,
  summary: 'List the transplants from an agent',
  request: { params: AgentParams, query: pageQuery(20) },
  responses: { 200: json('Newest first', pageOf(TransplantView)), ...problems },
});

const create = createRoute({
  method: 'post',
  path: ALL,
  summary: 'Propose the lines and files on a subject to move to another agent. Nothing moves yet',
  request: { params: AgentParams, query, body: jsonBody(Request) },
  responses,
});

const get = createRoute({
  method: 'get',
  path: `${ALL}/{id}`,
  summary: 'Get a transplant',
  request: { params, query },
  responses,
});

const apply = createRoute({
  method: 'post',
  path: `${ALL}/{id}/apply`,
  summary: 'Move what was proposed, but for the items numbered in `except`',
  request: {
    params,
    query,
    body: jsonBody(z.strictObject({ except: z.array(z.number()).max(2000).default([]) })),
  },
  responses,
});

const takeBack = createRoute({
  method: 'post',
  path: `${ALL}/{id}/undo`,
  summary: 'Move it all back, keeping later changes',
  request: { params, query },
  responses,
});

export function addRoutes(api: Api): void {
  api.openapi(list, async (c) => {
    const { user, agent } = await openWorkspace(c.var.user, c.req.valid('param'));
    const page = await pageOfRecords(user, TransplantRecord, transplantsOf(agent), {
      ...c.req.valid('query'),
      reverse: true,
    });
    return c.json(mapPage(page, view), 200);
  });

  api.openapi(create, async (c) => {
    const begun = await propose({ user: c.var.user, ...c.req.valid('param') }, c.req.valid('json'));
    return c.json(await settled(c, begun, c.req.valid('query')), 200);
  });

  api.openapi(get, async (c) => c.json(await settled(c, c.req.valid('param'), c.req.valid('query')), 200));

  api.openapi(apply, async (c) => {
    const { agent, id } = c.req.valid('param');
    await confirm({ user: c.var.user, agent }, id, c.req.valid('json').except);
    return c.json(await settled(c, { agent, id }, c.req.valid('query')), 200);
  });

  api.openapi(takeBack, async (c) => {
    const { agent, id } = c.req.valid('param');
    await undo({ user: c.var.user, agent }, id);
    return c.json(await settled(c, { agent, id }, c.req.valid('query')), 200);
  });
}

async function settled(
  c: Context<ApiEnv>,
  { agent, id }: z.infer<typeof params>,
  { wait }: z.infer<typeof query>,
): Promise<TransplantView> {
  const { user } = c.var;
  const found = await holdOpen(c, wait, (signal) =>
    user.records.until(TransplantRecord, transplantsOf(agent) + id, (one) => !isBusy(one), signal),
  );
  return view(found ?? (await requireTransplant({ user, agent }, id)).value);
}
