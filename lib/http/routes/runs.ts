import { createRoute, z } from '@hono/zod-openapi';
import { InboxRecord, inboxOf } from '../../inbox/parcels.ts';
import { Fault } from '../../platform/fault.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { acceptMessage } from '../../runs/accept.ts';
import { cancelRun } from '../../runs/cancel.ts';
import type { SessionRef } from '../../runs/keys.ts';
import { awaitRun, hasEnded, requireRun } from '../../runs/run.ts';
import { MAIN_SESSION, SessionId } from '../../runs/sessions.ts';
import { AgentParams, type Api, json, jsonBody, problems } from '../api.ts';
import { RunParams, RunView, viewRun } from '../run-view.ts';
import { holdOpen, WaitQuery } from '../waiting.ts';

const MAX_MESSAGE_CHARS = 100_000;

const NewMessage = z.strictObject({
  text: z
    .string()
    .max(MAX_MESSAGE_CHARS, `must be at most ${MAX_MESSAGE_CHARS} characters`)
    .regex(/\S/, 'must not be empty'),
  session: SessionId.default(MAIN_SESSION),
  replyTo: z
    .string()
    .regex(/^\w{1,64}$/, 'is not an inbox id')
    .optional()
    .openapi({ description: 'The inbox item of this session that it answers' }),
  whenBusy: z.enum(['steer', 'follow']).default('steer').openapi({
    description: 'Whether it may enter a turn that is under way, or must wait for one of its own',
  }),
});

const send = createRoute({
  method: 'post',
  path: '/v1/agents/{agent}/messages',
  summary: 'Send a message',
  request: {
    params: AgentParams,
    query: WaitQuery,
    headers: z.object({ 'idempotency-key': z.string().min(1).max(255).optional() }),
    body: jsonBody(NewMessage),
  },
  responses: {
    200: json('The run, ended within the wait', RunView),
    202: json('The run, accepted', RunView),
    ...problems,
  },
});

const get = createRoute({
  method: 'get',
  path: '/v1/runs/{id}',
  summary: 'Get a run',
  request: { params: RunParams, query: WaitQuery },
  responses: { 200: json('The run', RunView), ...problems },
});

const cancel = createRoute({
  method: 'post',
  path: '/v1/runs/{id}/cancel',
  summary: 'Cancel a run',
  request: { params: RunParams, query: WaitQuery },
  responses: { 200: json('The run. One that was running ends a moment later', RunView), ...problems },
});

export function runRoutes(api: Api): void {
  api.openapi(send, async (c) => {
    const { user } = c.var;
    const { text, session, whenBusy } = c.req.valid('json');
    const { wait } = c.req.valid('query');
    const idempotencyKey = c.req.valid('header')['idempotency-key'];
    const message = { ...c.req.valid('param'), session, text, steers: whenBusy === 'steer', idempotencyKey };
    const accepted = await acceptMessage(user, {
      ...message,
      replyTo: await positionOf(user, message, c.req.valid('json').replyTo),
    });
    if (wait === 0) return c.json(viewRun(accepted), 202);
    // The message is stored, so a failure while waiting must not look like a refusal.
    const run = await holdOpen(c, wait, (signal) => awaitRun(user, accepted.id, signal)).catch(
      () => accepted,
    );
    return hasEnded(run) ? c.json(viewRun(run), 200) : c.json(viewRun(run), 202);
  });

  api.openapi(get, async (c) => {
    const { id } = c.req.valid('param');
    const { wait } = c.req.valid('query');
    if (wait === 0) return c.json(viewRun((await requireRun(c.var.user, id)).value), 200);
    return c.json(viewRun(await holdOpen(c, wait, (signal) => awaitRun(c.var.user, id, signal))), 200);
  });

  api.openapi(cancel, async (c) => {
    const { wait } = c.req.valid('query');
    const run = await cancelRun(c.var.user, c.req.valid('param').id);
    if (wait === 0) return c.json(viewRun(run), 200);
    return c.json(viewRun(await holdOpen(c, wait, (signal) => awaitRun(c.var.user, run.id, signal))), 200);
  });
}

async function positionOf(
  user: UserScope,
  { agent, session }: SessionRef,
  id: string | undefined,
): Promise<number | undefined> {
  if (id === undefined) return undefined;
  const item = (await user.records.get(InboxRecord, inboxOf(agent) + id))?.value;
  if (item?.session !== session)
    throw new Fault('invalid_request', `replyTo: the session "${session}" has no inbox item "${id}".`);
  return item.position;
}
