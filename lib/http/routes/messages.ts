import { createRoute, z } from '@hono/zod-openapi';
import pMap from 'p-map';
import { requireAgent } from '../../core/accounts/agents.ts';
import { wordsFor } from '../../core/accounts/profile.ts';
import type { Api, Feature } from '../../core/feature.ts';
import { filesOf, NO_CAPTION, Quote, wordsOf } from '../../core/messages/message.ts';
import { HistoryMessage, HistoryRecord } from '../../core/runs/history.ts';
import { keys, type SessionRef } from '../../core/runs/keys.ts';
import { MessageOutcome } from '../../core/runs/message-outcome.ts';
import { CallReceipt, FileReceipt } from '../../core/runs/receipts.ts';
import { Run } from '../../core/runs/run.ts';
import { assertSession } from '../../core/runs/sessions.ts';
import { outcomeOfMessage } from '../../core/runs/stored-outcomes.ts';
import { excerptOf } from '../../core/runs/titles.ts';
import { Trust } from '../../core/workspace/labels.ts';
import { iso } from '../../platform/clock.ts';
import { sortable } from '../../platform/ids.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import type { Words } from '../../text/words.ts';
import { Instant, json, problems } from '../api.ts';
import { AttachmentsView, viewAttachments } from '../attachment-view.ts';
import { cursorOf, pageOf, pageOfRecords, pageQuery } from '../paging.ts';
import { SessionParams } from './sessions.ts';

/** A message that an earlier release stored costs a read of its run. */
const CONCURRENCY = 16;

const QUOTED_CHARS = 200;

const MessageView = z.object({
  id: z.string(),
  status: Run.shape.status.describe('The status of its run. A delivery has succeeded'),
  role: HistoryMessage.shape.author,
  position: z.number().describe('Its place in the session. A reply has that of the message which it answers'),
  replyTo: z
    .object({ position: z.number(), text: z.string() })
    .optional()
    .describe('The start of the delivery that the user answered with it'),
  quote: Quote.optional().describe(
    'What the message answers, replaces or passes on, if it came from a chat service',
  ),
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

const messages = (features: Feature[]) =>
  createRoute({
    method: 'get',
    path: '/v1/agents/{agent}/sessions/{session}/messages',
    summary: "Read a session's conversation",
    request: {
      params: SessionParams,
      query: pageQuery().extend({
        order: z.enum(['asc', 'desc']).default('asc'),
        from: z.coerce
          .number()
          .int()
          .min(0)
          .max(1e9)
          .optional()
          .describe('The position to begin at, if there is no cursor'),
      }),
    },
    responses: {
      200: json('Oldest first, unless `order` is `desc`', pageOf(messageView(features))),
      ...problems,
    },
  });

async function viewMessage(
  user: UserScope,
  ref: SessionRef,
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
    quote: message.quote && { ...message.quote, text: words.marked(message.quote.text) },
    role: message.author,
    replyTo: await quoteIn(user, ref, message, words),
    createdAt: iso(message.createdAt),
  });
}

/** The quote is read each time, so that a forget has only the delivery to change. */
async function quoteIn(user: UserScope, ref: SessionRef, { replyTo }: HistoryMessage, words: Words) {
  if (replyTo === undefined) return undefined;
  const answered = await user.records.get(HistoryRecord, keys.message(ref, replyTo, 'assistant'));
  return answered && { position: replyTo, text: excerptOf(answered.value, words, QUOTED_CHARS) };
}

export function messageRoutes(api: Api, features: Feature[]): void {
  api.openapi(messages(features), async (c) => {
    const ref = c.req.valid('param');
    const { order, from, cursor, limit } = c.req.valid('query');
    await requireAgent(c.var.user, ref.agent);
    await assertSession(c.var.user, ref);
    const page = await pageOfRecords(c.var.user, HistoryRecord, keys.history(ref), {
      limit,
      cursor:
        cursor ?? (from === undefined ? undefined : cursorOf(sortable(order === 'desc' ? from + 1 : from))),
      reverse: order === 'desc',
    });
    const items = page.items.filter(({ automatic }) => !automatic);
    const words = await wordsFor(c.var.user);
    const viewed = await pMap(items, (message) => viewMessage(c.var.user, ref, message, words), {
      concurrency: CONCURRENCY,
    });
    return c.json({ ...page, items: viewed }, 200);
  });
}
