import { createRoute, z } from '@hono/zod-openapi';
import type { Context } from 'hono';
import { streamSSE } from 'hono/streaming';
import { type Agent, AgentId, listAgents, requireAgent } from '../../core/accounts/agents.ts';
import { wordsFor } from '../../core/accounts/profile.ts';
import { attach } from '../../core/attachments/attach.ts';
import type { Api, ApiEnv } from '../../core/feature.ts';
import { acceptMessage } from '../../core/runs/accept.ts';
import { awaitRun, type Run } from '../../core/runs/run.ts';
import { MAIN_SESSION, SessionId } from '../../core/runs/sessions.ts';
import { Workspace } from '../../core/workspace/workspace.ts';
import { IdempotencyHeader, json, jsonBody, problems } from '../../http/api.ts';
import { Problem } from '../../http/problem.ts';
import { holdOpen } from '../../http/waiting.ts';
import { SECOND } from '../../platform/clock.ts';
import { Fault } from '../../platform/fault.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import type { Words } from '../../text/words.ts';
import { streamText, textOf, usageOf } from './answer.ts';
import { CompletionRequest, newMessageIn } from './request.ts';

/** OpenAI's clients give up after ten minutes, and then send the message again. */
const MAX_WAIT_SECONDS = 9 * 60;
const KEEP_ALIVE_MS = 15 * SECOND;

const Model = z
  .object({ id: z.string(), object: z.literal('model'), created: z.number(), owned_by: z.string() })
  .openapi('Model');

const Completion = z
  .object({
    id: z.string().describe("The run's id"),
    object: z.literal('chat.completion'),
    created: z.number(),
    model: z.string(),
    choices: z.array(
      z.object({
        index: z.number(),
        message: z.object({ role: z.literal('assistant'), content: z.string() }),
        finish_reason: z.literal('stop'),
      }),
    ),
    usage: z.object({ prompt_tokens: z.number(), completion_tokens: z.number(), total_tokens: z.number() }),
  })
  .openapi('Completion');

const SentChunk = z.object({ data: z.string().describe('A `chat.completion.chunk` as JSON, or `[DONE]`') });

const list = createRoute({
  method: 'get',
  path: '/v1/models',
  summary: 'List your agents, as OpenAI lists its models',
  responses: {
    200: json('One for each agent', z.object({ object: z.literal('list'), data: z.array(Model) })),
    ...problems,
  },
});

const get = createRoute({
  method: 'get',
  path: '/v1/models/{agent}',
  summary: 'Get an agent, as OpenAI gives a model',
  request: { params: z.object({ agent: z.string().max(200) }) },
  responses: { 200: json('The agent', Model), ...problems },
});

const complete = createRoute({
  method: 'post',
  path: '/v1/chat/completions',
  summary: "Send a message and get its answer, in OpenAI's form",
  request: {
    headers: IdempotencyHeader.extend({
      'x-wakeful-session': SessionId.optional(),
      'x-wakeful-forwarded': z
        .enum(['true', 'false'])
        .optional()
        .describe("The text is somebody else's, and so is untrusted"),
    }),
    body: jsonBody(CompletionRequest),
  },
  responses: {
    200: {
      description: 'The answer, or with `stream` its chunks and then `[DONE]`',
      content: { 'application/json': { schema: Completion }, 'text/event-stream': { schema: SentChunk } },
    },
    ...problems,
  },
});

const modelOf = ({ id, createdAt }: Agent) => ({
  id,
  object: 'model' as const,
  created: Math.floor(createdAt / SECOND),
  owned_by: 'wakeful',
});

const headOf = ({ id, agent, createdAt }: Run) => ({
  id,
  created: Math.floor(createdAt / SECOND),
  model: agent,
});

async function agentOf(user: UserScope, model: string): Promise<Agent> {
  if (!AgentId.safeParse(model).success)
    throw new Fault('not_found', `There is no agent "${model}". GET /v1/models lists them.`);
  return (await requireAgent(user, model)).value;
}

/** OpenAI's clients show a refusal's `error`, so a problem document on these routes has that member too. */
export function addPublicRoutes(api: Api): void {
  for (const path of [complete.path, '/v1/models/*']) {
    api.use(path, async (c, next) => {
      await next();
      if (c.res.ok) return;
      const problem = Problem.parse(await c.res.clone().json());
      const error = {
        message: problem.detail,
        code: problem.code,
        type: problem.status < 500 ? 'invalid_request_error' : 'server_error',
        param: null,
      };
      c.res = new Response(JSON.stringify({ ...problem, error }), c.res);
    });
  }
}

export function addRoutes(api: Api): void {
  api.openapi(list, async (c) =>
    c.json({ object: 'list' as const, data: (await listAgents(c.var.user)).map(modelOf) }, 200),
  );
  api.openapi(get, async (c) => c.json(modelOf(await agentOf(c.var.user, c.req.valid('param').agent)), 200));

  api.openapi(complete, async (c) => {
    const [{ user }, request, headers] = [c.var, c.req.valid('json'), c.req.valid('header')];
    const { text, files } = newMessageIn(request);
    const [{ id: agent }, words] = await Promise.all([agentOf(user, request.model), wordsFor(user)]);
    const forwarded = headers['x-wakeful-forwarded'] === 'true';
    const accepted = await acceptMessage(user, {
      ...{ agent, text, forwarded, steers: false },
      session: headers['x-wakeful-session'] ?? MAIN_SESSION,
      idempotencyKey: headers['idempotency-key'],
      attach:
        files.length > 0 ? (id) => attach(new Workspace(user, agent), id, files, { forwarded }) : undefined,
    });

    // The message is stored, so from here on nothing may look like a failure: the client would send it again.
    if (request.stream) return stream(c, accepted, words, request.stream_options?.include_usage ?? false);
    const run = await holdOpen(c, MAX_WAIT_SECONDS, (signal) => awaitRun(user, accepted.id, signal)).catch(
      () => accepted,
    );
    const message = { role: 'assistant' as const, content: textOf(run, words) };
    const choices = [{ index: 0, message, finish_reason: 'stop' as const }];
    return c.json({ ...headOf(run), object: 'chat.completion' as const, choices, usage: usageOf(run) }, 200);
  });
}

function stream(c: Context<ApiEnv>, accepted: Run, words: Words, withUsage: boolean): Response {
  return streamSSE(c, async (sse) => {
    const send = (more: object) =>
      sse.writeSSE({
        data: JSON.stringify({ ...headOf(accepted), object: 'chat.completion.chunk', ...more }),
      });
    const sendDelta = (delta: object, finish_reason: 'stop' | null = null) =>
      send({ choices: [{ index: 0, delta, finish_reason }] });

    await sendDelta({ role: 'assistant', content: '' });
    const keepAlive = setInterval(() => void sse.write(':\n\n'), KEEP_ALIVE_MS);
    const run = await holdOpen(c, MAX_WAIT_SECONDS, (signal) =>
      streamText(c.var.user, accepted, words, signal, (content) => sendDelta({ content })),
    )
      .catch(() => sendDelta({ content: `\n\n${textOf(accepted, words)}` }).then(() => accepted))
      .finally(() => clearInterval(keepAlive));
    await sendDelta({}, 'stop');
    if (withUsage) await send({ choices: [], usage: usageOf(run) });
    await sse.writeSSE({ data: '[DONE]' });
  });
}
