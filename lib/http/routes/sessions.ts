import { createRoute, z } from '@hono/zod-openapi';
import { requireAgent } from '../../core/accounts/agents.ts';
import { wordsFor } from '../../core/accounts/profile.ts';
import { NO_CAPTION } from '../../core/attachments/attach.ts';
import type { Api } from '../../core/feature.ts';
import { filesOf, wordsOf } from '../../core/messages/message.ts';
import { resetSession } from '../../core/runs/accept.ts';
import { HistoryMessage, HistoryRecord } from '../../core/runs/history.ts';
import { keys } from '../../core/runs/keys.ts';
import { assertSession, SessionId, SessionRecord } from '../../core/runs/sessions.ts';
import { iso } from '../../platform/clock.ts';
import type { Words } from '../../text/words.ts';
import { AgentParams, Instant, json, problems } from '../api.ts';
import { AttachmentsView, viewAttachments } from '../attachment-view.ts';
import { mapPage, pageOf, pageOfRecords, pageQuery } from '../paging.ts';

const SessionParams = AgentParams.extend({ session: SessionId });
const SessionView = z.object({ id: z.string(), createdAt: Instant, updatedAt: Instant }).openapi('Session');
const MessageView = z
  .object({
    role: HistoryMessage.shape.author,
    text: z.string(),
    filesOnly: z
      .literal(true)
      .optional()
      .describe('The user sent files with no text, and `text` only says so'),
    attachments: AttachmentsView,
    ...HistoryMessage.pick({ unasked: true, kind: true, runId: true, trust: true }).shape,
    createdAt: Instant,
  })
  .openapi('Message');

const list = createRoute({
  method: 'get',
  path: '/v1/agents/{agent}/sessions',
  summary: "List an agent's sessions",
  request: { params: AgentParams, query: pageQuery() },
  responses: { 200: json('By id', pageOf(SessionView)), ...problems },
});

const messages = createRoute({
  method: 'get',
  path: '/v1/agents/{agent}/sessions/{session}/messages',
  summary: "Read a session's conversation",
  request: {
    params: SessionParams,
    query: pageQuery().extend({ order: z.enum(['asc', 'desc']).default('asc') }),
  },
  responses: { 200: json('Oldest first, unless `order` is `desc`', pageOf(MessageView)), ...problems },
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

function viewMessage(message: HistoryMessage, words: Words): z.infer<typeof MessageView> {
  const text = wordsOf(message);
  const filesOnly = text === NO_CAPTION && filesOf(message).length > 0;
  return MessageView.parse({
    ...message,
    ...(filesOnly ? { text: words.say('message.no_text'), filesOnly } : { text: words.marked(text) }),
    attachments: viewAttachments(message),
    role: message.author,
    createdAt: iso(message.createdAt),
  });
}

export function sessionRoutes(api: Api): void {
  api.openapi(list, async (c) => {
    const { agent } = c.req.valid('param');
    await requireAgent(c.var.user, agent);
    const page = await pageOfRecords(c.var.user, SessionRecord, keys.sessions(agent), c.req.valid('query'));
    return c.json(
      mapPage(page, ({ id, createdAt, updatedAt }) => ({
        id,
        createdAt: iso(createdAt),
        updatedAt: iso(updatedAt),
      })),
      200,
    );
  });

  api.openapi(messages, async (c) => {
    const ref = c.req.valid('param');
    const { order, ...query } = c.req.valid('query');
    await requireAgent(c.var.user, ref.agent);
    await assertSession(c.var.user, ref);
    const page = await pageOfRecords(c.var.user, HistoryRecord, keys.history(ref), {
      ...query,
      reverse: order === 'desc',
    });
    const items = page.items.filter(({ automatic }) => !automatic);
    const words = await wordsFor(c.var.user);
    return c.json(
      mapPage({ ...page, items }, (message) => viewMessage(message, words)),
      200,
    );
  });

  api.openapi(reset, async (c) => {
    const ref = c.req.valid('param');
    await resetSession(c.var.user, ref);
    return c.json({ id: ref.session }, 200);
  });
}
