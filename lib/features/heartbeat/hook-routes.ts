import { createRoute, z } from '@hono/zod-openapi';
import { bodyLimit } from 'hono/body-limit';
import { requireAgent } from '../../core/accounts/agents.ts';
import { noteErasure } from '../../core/accounts/erasure-log.ts';
import type { Api } from '../../core/feature.ts';
import { AgentParams, Instant, json, jsonBody, problems } from '../../http/api.ts';
import { mapPage, pageOf, pageOfRecords, pageQuery } from '../../http/paging.ts';
import { iso } from '../../platform/clock.ts';
import { Fault } from '../../platform/fault.ts';
import type { Platform } from '../../platform/platform.ts';
import { remove } from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { decodeText } from '../../text/text.ts';
import { addressOf, createHook, type Hook, HookRecord, hooksOf, receiveSignal } from './signals.ts';

const MAX_SIGNAL_BYTES = 256 * 1024;

/** The names under which senders give a delivery's id. */
const KEY_HEADERS = ['idempotency-key', 'webhook-id', 'x-github-delivery'];

const HookView = z
  .object({
    id: z.string(),
    name: z.string(),
    instructions: z.string(),
    path: z.string(),
    createdAt: Instant,
  })
  .openapi('Hook');

const view = (user: UserScope, hook: Hook) =>
  HookView.parse({ ...hook, path: `/hooks/${addressOf(user, hook)}`, createdAt: iso(hook.createdAt) });

const list = createRoute({
  method: 'get',
  path: '/v1/agents/{agent}/hooks',
  summary: "List an agent's webhooks",
  request: { params: AgentParams, query: pageQuery() },
  responses: { 200: json('By id', pageOf(HookView)), ...problems },
});

const create = createRoute({
  method: 'post',
  path: '/v1/agents/{agent}/hooks',
  summary: 'Create a webhook through which another service can wake the agent',
  request: {
    params: AgentParams,
    body: jsonBody(
      z.strictObject({
        name: z.string().trim().min(1).max(100),
        instructions: z.string().max(1000).default(''),
      }),
    ),
  },
  responses: {
    201: json(
      'The hook, with a secret that is never shown again',
      z.object({ ...HookView.shape, secret: z.string() }),
    ),
    ...problems,
  },
});

const destroy = createRoute({
  method: 'delete',
  path: '/v1/agents/{agent}/hooks/{id}',
  summary: 'Remove a webhook',
  request: { params: AgentParams.extend({ id: z.string().regex(/^\w{1,64}$/, 'is not a hook id') }) },
  responses: { 204: { description: 'Removed' }, ...problems },
});

export function addHookRoutes(api: Api): void {
  api.openapi(list, async (c) => {
    const { agent } = c.req.valid('param');
    await requireAgent(c.var.user, agent);
    return c.json(
      mapPage(await pageOfRecords(c.var.user, HookRecord, hooksOf(agent), c.req.valid('query')), (hook) =>
        view(c.var.user, hook),
      ),
      200,
    );
  });

  api.openapi(create, async (c) => {
    const { hook, secret } = await createHook(c.var.user, c.req.valid('param').agent, c.req.valid('json'));
    return c.json({ ...view(c.var.user, hook), secret }, 201);
  });

  api.openapi(destroy, async (c) => {
    const { agent, id } = c.req.valid('param');
    if (!(await c.var.user.records.get(HookRecord, hooksOf(agent) + id)))
      throw new Fault('not_found', `There is no hook "${id}".`);
    await noteErasure(c.var.user);
    await c.var.user.records.commit([remove(hooksOf(agent) + id)]);
    return c.body(null, 204);
  });
}

const signal = createRoute({
  method: 'post',
  path: '/hooks/{address}',
  summary:
    "Send a signal. The hook's secret goes in `Authorization: Bearer` or `X-Wakeful-Secret`, and the body is any text",
  security: [],
  middleware: bodyLimit({
    maxSize: MAX_SIGNAL_BYTES,
    onError() {
      throw new Fault('too_large', `A signal may have ${MAX_SIGNAL_BYTES} bytes.`);
    },
  }),
  request: { params: z.object({ address: z.string().max(2000) }) },
  responses: { 202: json('It is stored', z.object({ id: z.string(), duplicate: z.boolean() })), ...problems },
});

/** This route is authenticated by the hook's secret, and takes no user's token. */
export function addSignalRoute(api: Api, platform: Platform): void {
  api.openapi(signal, async (c) => {
    const secret =
      c.req.header('x-wakeful-secret') ?? /^Bearer +(\S+)$/i.exec(c.req.header('authorization') ?? '')?.[1];
    if (!secret)
      throw new Fault(
        'token_missing',
        'Send the secret as "Authorization: Bearer SECRET" or "X-Wakeful-Secret: SECRET".',
      );
    const body = decodeText(Buffer.from(await c.req.arrayBuffer()))?.text;
    if (body === undefined) throw new Fault('unsupported_media_type', 'A signal must be text.');
    const idempotencyKey = KEY_HEADERS.map((name) => c.req.header(name)).find(Boolean);
    return c.json(
      await receiveSignal(platform, { ...c.req.valid('param'), secret, idempotencyKey, body }),
      202,
    );
  });
}
