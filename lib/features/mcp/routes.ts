import { createRoute, z } from '@hono/zod-openapi';
import type { Context } from 'hono';
import { AgentId, requireAgent } from '../../core/accounts/agents.ts';
import { noteErasure } from '../../core/accounts/erasure-log.ts';
import { wordsFor } from '../../core/accounts/profile.ts';
import type { Api, ApiEnv } from '../../core/feature.ts';
import { AgentParams, json, jsonBody, problems } from '../../http/api.ts';
import { mapPage, pageOf, pageOfRecords, pageQuery } from '../../http/paging.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import {
  assertOwn,
  ConnectorId,
  ConnectorRecord,
  connectorsOf,
  listConnectors,
  Mark,
  requireConnector,
} from './connector.ts';
import { addConnector, copyConnector, NewConnector, removeConnector, setToken, Token } from './manage.ts';
import { syncManaged } from './managed.ts';
import { finishSignIn, startSignIn } from './sign-in.ts';
import { addSkillRoutes } from './skill-routes.ts';
import { markTools, refresh } from './tool-list.ts';
import { ConnectorDetail, ConnectorView, detail, view } from './view.ts';

const ALL = '/v1/agents/{agent}/connectors';
const ONE = '/v1/agents/{agent}/connectors/{id}';
const params = AgentParams.extend({ id: ConnectorId });
const responses = { 200: json('The connector, with its tools', ConnectorDetail), ...problems };

const list = createRoute({
  method: 'get',
  path: ALL,
  summary: 'List connectors',
  request: { params: AgentParams, query: pageQuery() },
  responses: { 200: json('By id', pageOf(ConnectorView)), ...problems },
});

const add = createRoute({
  method: 'post',
  path: ALL,
  summary: 'Connect a remote MCP server',
  request: { params: AgentParams, body: jsonBody(NewConnector) },
  responses: {
    201: json('It is stored. `problem` says why its tools could not be listed', ConnectorDetail),
    ...problems,
  },
});

const get = createRoute({
  method: 'get',
  path: ONE,
  summary: 'Get a connector',
  request: { params },
  responses,
});

const mark = createRoute({
  method: 'patch',
  path: ONE,
  summary: 'Say what its tools do, where null takes a mark off, or replace its token',
  request: {
    params,
    body: jsonBody(
      z.strictObject({ tools: z.record(z.string(), Mark.nullable()).optional(), token: Token.optional() }),
    ),
  },
  responses,
});

const remove = createRoute({
  method: 'delete',
  path: ONE,
  summary: 'Remove a connector and its secrets',
  request: { params },
  responses: { 204: { description: 'Removed' }, ...problems },
});

const copy = createRoute({
  method: 'post',
  path: `${ONE}/copy`,
  summary: 'Give a connector to another of your agents',
  request: { params, body: jsonBody(z.strictObject({ to: AgentId })) },
  responses: {
    201: json("The other agent's new connector. With OAuth, it needs a sign-in of its own", ConnectorDetail),
    ...problems,
  },
});

const relist = createRoute({
  method: 'post',
  path: `${ONE}/refresh`,
  summary: 'List its tools again',
  request: { params },
  responses,
});

const authorize = createRoute({
  method: 'post',
  path: `${ONE}/authorize`,
  summary: 'Start an OAuth sign-in',
  request: { params, body: jsonBody(z.strictObject({ redirectUri: z.url().max(2000) })) },
  responses: { 200: json('The page to open', z.object({ authorizationUrl: z.string() })), ...problems },
});

const callback = createRoute({
  method: 'post',
  path: `${ONE}/callback`,
  summary: "Finish it, with the redirect's parameters",
  request: {
    params,
    body: jsonBody(
      z.strictObject({
        code: z.string().max(4000),
        state: z.string().max(200),
        iss: z.string().max(2000).optional(),
      }),
    ),
  },
  responses,
});

export function addRoutes(api: Api): void {
  addSkillRoutes(api);

  const find = async (user: UserScope, { agent, id }: z.infer<typeof params>) =>
    (await requireConnector(user, agent, id)).value;

  const sync = async ({ var: { user, settings }, req }: Context<ApiEnv>, agent: string) =>
    syncManaged({ user, agent, settings, signal: req.raw.signal }, await listConnectors(user, agent));

  api.openapi(list, async (c) => {
    const { agent } = c.req.valid('param');
    await requireAgent(c.var.user, agent);
    await sync(c, agent);
    const words = await wordsFor(c.var.user);
    return c.json(
      mapPage(
        await pageOfRecords(c.var.user, ConnectorRecord, connectorsOf(agent), c.req.valid('query')),
        (connector) => view(connector, words),
      ),
      200,
    );
  });

  api.openapi(add, async (c) => {
    const { agent } = c.req.valid('param');
    await requireAgent(c.var.user, agent);
    await sync(c, agent);
    return c.json(
      await detail(c.var.user, await addConnector(c.var.user, agent, c.req.valid('json'), c.req.raw.signal)),
      201,
    );
  });

  api.openapi(get, async (c) =>
    c.json(await detail(c.var.user, await find(c.var.user, c.req.valid('param'))), 200),
  );

  api.openapi(mark, async (c) => {
    const [{ user }, { agent, id }] = [c.var, c.req.valid('param')];
    const { tools = {}, token } = c.req.valid('json');
    await assertOwn(user, agent, id);
    const marked = await markTools(user, agent, id, tools);
    if (token === undefined) return c.json(await detail(user, marked), 200);
    await setToken(user, agent, id, token);
    return c.json(await detail(user, await refresh(user, agent, id, c.req.raw.signal)), 200);
  });

  api.openapi(remove, async (c) => {
    const { agent, id } = c.req.valid('param');
    await assertOwn(c.var.user, agent, id);
    await noteErasure(c.var.user);
    await removeConnector(c.var.user, agent, id);
    return c.body(null, 204);
  });

  api.openapi(copy, async (c) => {
    const { agent, id } = c.req.valid('param');
    await assertOwn(c.var.user, agent, id);
    return c.json(
      await detail(c.var.user, await copyConnector(c.var.user, agent, id, c.req.valid('json').to)),
      201,
    );
  });

  api.openapi(relist, async (c) => {
    const { agent, id } = c.req.valid('param');
    return c.json(await detail(c.var.user, await refresh(c.var.user, agent, id, c.req.raw.signal)), 200);
  });

  api.openapi(authorize, async (c) => {
    const connector = await find(c.var.user, c.req.valid('param'));
    return c.json(
      {
        authorizationUrl: await startSignIn(
          c.var.user,
          connector,
          c.req.valid('json').redirectUri,
          c.req.raw.signal,
        ),
      },
      200,
    );
  });

  api.openapi(callback, async (c) => {
    const connector = await find(c.var.user, c.req.valid('param'));
    return c.json(
      await detail(
        c.var.user,
        await finishSignIn(c.var.user, connector, c.req.valid('json'), c.req.raw.signal),
      ),
      200,
    );
  });
}
