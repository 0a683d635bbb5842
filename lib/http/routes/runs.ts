import { createRoute, z } from '@hono/zod-openapi';
import { attach } from '../../core/attachments/attach.ts';
import { dropUpload, readUpload, UploadId } from '../../core/attachments/uploads.ts';
import type { Api } from '../../core/feature.ts';
import { NO_CAPTION } from '../../core/messages/message.ts';
import { InboxRecord, inboxOf } from '../../core/outbox/outbox.ts';
import { acceptMessage, MAX_MESSAGE_CHARS } from '../../core/runs/accept.ts';
import { ATTACHMENT_LIMITS } from '../../core/runs/attachments.ts';
import { cancelRun } from '../../core/runs/cancel.ts';
import type { SessionRef } from '../../core/runs/keys.ts';
import { awaitRun, hasEnded, type Run, requireRun } from '../../core/runs/run.ts';
import { MAIN_SESSION, SessionId } from '../../core/runs/sessions.ts';
import { Fault } from '../../platform/fault.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { AgentParams, IdempotencyHeader, json, jsonBody, openWorkspace, problems } from '../api.ts';
import { RunParams, RunView, viewRun } from '../run-view.ts';
import { holdOpen, WaitQuery } from '../waiting.ts';

const NewMessage = z
  .strictObject({
    text: z.string().max(MAX_MESSAGE_CHARS, `must be at most ${MAX_MESSAGE_CHARS} characters`).default(''),
    attachments: z
      .array(
        z.strictObject({
          upload: UploadId,
          name: z.string().max(255).optional(),
          voice: z.boolean().optional().describe('A voice note. It is transcribed, and becomes the text'),
        }),
      )
      .max(ATTACHMENT_LIMITS.files)
      .default([])
      .openapi({ description: 'Files of any kind, each sent to /v1/uploads first' }),
    forwarded: z
      .boolean()
      .default(false)
      .openapi({ description: "The text is somebody else's, and so is untrusted" }),
    session: SessionId.default(MAIN_SESSION),
    replyTo: z
      .string()
      .regex(/^\w{1,64}$/, 'is not an inbox id')
      .optional()
      .openapi({ description: 'The inbox item of this session that it answers' }),
    whenBusy: z.enum(['steer', 'follow']).default('steer').openapi({
      description: 'Whether it may enter a turn that is under way, or must wait for one of its own',
    }),
  })
  .refine(({ text, attachments }) => /\S/.test(text) || attachments.length > 0, {
    path: ['text'],
    error: 'must not be empty',
  });

const send = createRoute({
  method: 'post',
  path: '/v1/agents/{agent}/messages',
  summary: 'Send a message',
  request: {
    params: AgentParams,
    query: WaitQuery,
    headers: IdempotencyHeader,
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
    const { wait } = c.req.valid('query');
    const accepted = await accept(
      user,
      c.req.valid('param').agent,
      c.req.valid('json'),
      c.req.valid('header')['idempotency-key'],
    );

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

async function accept(
  user: UserScope,
  agent: string,
  { text, session, whenBusy, replyTo, forwarded, attachments }: z.infer<typeof NewMessage>,
  idempotencyKey: string | undefined,
): Promise<Run> {
  const offered = attachments.map(({ upload, name, voice }) => ({
    name,
    voice,
    read: () => readUpload(user, upload),
  }));
  const run = await acceptMessage(user, {
    ...{ agent, session, forwarded, idempotencyKey },
    text: text.trim() === '' ? NO_CAPTION : text,
    steers: whenBusy === 'steer',
    replyTo: await positionOf(user, { agent, session }, replyTo),
    attach:
      offered.length > 0
        ? async (id) => attach(await openWorkspace(user, { agent }), id, offered, { forwarded })
        : undefined,
  });

  // An upload that cannot be dropped here expires after a day.
  await Promise.allSettled(attachments.map(({ upload }) => dropUpload(user, upload)));
  return run;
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
