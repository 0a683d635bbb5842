import { createRoute, z } from '@hono/zod-openapi';
import pMap from 'p-map';
import { requireAgent } from '../../core/accounts/agents.ts';
import { wordsFor } from '../../core/accounts/profile.ts';
import { NO_CAPTION } from '../../core/attachments/attach.ts';
import type { Api, Feature } from '../../core/feature.ts';
import { filesOf, wordsOf } from '../../core/messages/message.ts';
import { resetSession } from '../../core/runs/accept.ts';
import { HistoryMessage, HistoryRecord } from '../../core/runs/history.ts';
import { keys } from '../../core/runs/keys.ts';
import { MessageOutcome } from '../../core/runs/message-outcome.ts';
import { CallReceipt, FileReceipt } from '../../core/runs/receipts.ts';
import { Run } from '../../core/runs/run.ts';
import { assertSession, SessionId, SessionRecord } from '../../core/runs/sessions.ts';
import { outcomeOfMessage } from '../../core/runs/stored-outcomes.ts';
import { Trust } from '../../core/workspace/labels.ts';
import { iso } from '../../platform/clock.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import type { Words } from '../../text/words.ts';
import { AgentParams, Instant, json, problems } from '../api.ts';
import { AttachmentsView, viewAttachments } from '../attachment-view.ts';
import { mapPage, pageOf, pageOfRecords, pageQuery } from '../paging.ts';

/** A message that an earlier release stored costs a read of its run. */
const CONCURRENCY = 16;

const SessionParams = AgentParams.extend({ session: SessionId });
const SessionView = z.object({ id: z.string(), createdAt: Instant, updatedAt: Instant }).openapi('Session');
const MessageView = z.object({
  id: z.string(),
  status: Run.shape.status.describe('The status of its run. A delivery has succeeded'),
  role: HistoryMessage.shape.author,
  text: z.string(),
  filesOnly: z.literal(true).optional().describe('The user sent files with no text, and `text` only says so'),
  attachments: AttachmentsView,
  ...HistoryMessage.pick({ unasked: true, kind: true, runId: true, trust: true }).shape,
  ...MessageOutcome.pick({ error: true, notices: true, receipts: true, receiptsLeftOut: true }).shape,
  receiptsTrust: Trust.optional().describe('The label of `notices` and `receipts`'),
  createdAt: Instant,
});

/** The OpenAPI document names the core's receipts, and the events that the app's features add. */
function messageView(features: Feature[]): z.ZodType {
  const added = features.flatMap(({ events = [] }) => events.map(({ schema }) => schema));
  const receipts = z
    .array(z.union([CallReceipt, FileReceipt, ...added]).openapi('Receipt'))
    .optional()
    .describe('What the turn did. They are on its reply, or with no reply on the message that began it');
  return MessageView.extend({ receipts }).openapi('Message');
}

const list = createRoute({
  method: 'get',
  path: '/v1/agents/{agent}/sessions',
  summary: "List an agent's sessions",
  request: { params: AgentParams, query: pageQuery() },
  responses: { 200: json('By id', pageOf(SessionView)), ...problems },
});

const messages = (features: Feature[]) =>
  createRoute({
    method: 'get',
    path: '/v1/agents/{agent}/sessions/{session}/messages',
    summary: "Read a session's conversation",
    request: {
      params: SessionParams,
      query: pageQuery().extend({ order: z.enum(['asc', 'desc']).default('asc') }),
    },
    responses: {
      200: json('Oldest first, unless `order` is `desc`', pageOf(messageView(features))),
      ...problems,
    },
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

async function viewMessage(
  user: UserScope,
  message: HistoryMessage,
  words: Words,
): Promise<z.infer<typeof MessageView>> {
  const { trust = 'trusted', notices, ...outcome } = await outcomeOfMessage(user, message);
  const text = wordsOf(message);
  const filesOnly = text === NO_CAPTION && filesOf(message).length > 0;
  return MessageView.parse({
    ...message,
    ...outcome,
    notices: notices?.map((notice) => ({ ...notice, message: words.marked(notice.message) })),
    receiptsTrust: (notices ?? outcome.receipts) && trust,
    ...(filesOnly ? { text: words.say('message.no_text'), filesOnly } : { text: words.marked(text) }),
    attachments: viewAttachments(message),
    role: message.author,
    createdAt: iso(message.createdAt),
  });
}

export function sessionRoutes(api: Api, features: Feature[]): void {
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

  api.openapi(messages(features), async (c) => {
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
    const viewed = await pMap(items, (message) => viewMessage(c.var.user, message, words), {
      concurrency: CONCURRENCY,
    });
    return c.json({ ...page, items: viewed }, 200);
  });

  api.openapi(reset, async (c) => {
    const ref = c.req.valid('param');
    await resetSession(c.var.user, ref);
    return c.json({ id: ref.session }, 200);
  });
}
