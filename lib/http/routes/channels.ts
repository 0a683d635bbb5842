import { timingSafeEqual } from 'node:crypto';
import { createRoute, z } from '@hono/zod-openapi';
import { AgentId, MAIN_AGENT, requireAgent } from '../../accounts/agents.ts';
import { CHANNELS } from '../../channels/channels.ts';
import { findLink, startPairing, unlink } from '../../channels/links.ts';
import { openBot, WEBHOOK_PATH } from '../../channels/telegram/bot.ts';
import { takeUpdate } from '../../channels/telegram/updates.ts';
import { iso } from '../../platform/clock.ts';
import { Fault } from '../../platform/fault.ts';
import { derivedId } from '../../platform/ids.ts';
import type { Platform } from '../../platform/platform.ts';
import type { Settings } from '../../runs/settings.ts';
import { type Api, Instant, json, jsonBody, problems } from '../api.ts';
import { limitBody } from '../guards.ts';
import { pageOf } from '../paging.ts';

const ChannelId = z.enum(CHANNELS.map(({ name }) => name));
const params = z.object({ channel: ChannelId });
const ChannelView = z
  .object({
    id: ChannelId,
    available: z.boolean(),
    agent: z.string().nullable(),
    problem: z.string().nullable(),
  })
  .openapi('Channel');

const list = createRoute({
  method: 'get',
  path: '/v1/channels',
  summary: 'List the chat services',
  responses: { 200: json('`agent` is set for one that is paired', pageOf(ChannelView)), ...problems },
});

const start = createRoute({
  method: 'post',
  path: '/v1/channels/{channel}/pairings',
  summary: 'Get a one-time code with which to pair a chat',
  request: { params, body: jsonBody(z.strictObject({ agent: AgentId.default(MAIN_AGENT) })) },
  responses: {
    201: json(
      'Open `url`, or send the bot `/start CODE`',
      z.object({ code: z.string(), url: z.string(), expiresAt: Instant }),
    ),
    ...problems,
  },
});

const remove = createRoute({
  method: 'delete',
  path: '/v1/channels/{channel}',
  summary: 'Unpair your chat',
  request: { params },
  responses: { 204: { description: 'There is none now' }, ...problems },
});

export function channelRoutes(api: Api): void {
  api.openapi(list, async (c) => {
    const { user, settings } = c.var;
    const items = CHANNELS.map(async (channel) => {
      const [line, link] = await Promise.all([
        channel.open(user.secrets, settings),
        findLink(user, channel.name),
      ]);
      const { agent = null, problem = null } = link?.value ?? {};
      return { id: channel.name, available: line !== undefined, agent, problem };
    });
    return c.json({ items: await Promise.all(items), nextCursor: null }, 200);
  });

  api.openapi(start, async (c) => {
    const { user, settings } = c.var;
    const [{ channel }, { agent }] = [c.req.valid('param'), c.req.valid('json')];
    await requireAgent(user, agent);
    const line = await CHANNELS.find(({ name }) => name === channel)?.open(user.secrets, settings);
    if (!line) throw new Fault('switched_off', `This server is not set up for ${channel}.`);
    const { code, expiresAt } = await startPairing(user, channel, agent);
    return c.json({ code, url: await line.pairingUrl(code), expiresAt: iso(expiresAt) }, 201);
  });

  api.openapi(remove, async (c) => {
    await unlink(c.var.user, c.req.valid('param').channel);
    return c.body(null, 204);
  });
}

/** Only Telegram calls it, so it is not in the OpenAPI document. */
export function telegramWebhook(api: Api, platform: Platform, settings: Settings): void {
  api.post(`/${WEBHOOK_PATH}`, limitBody, async (c) => {
    const bot = await openBot(platform.secrets, settings);
    const digest = (secret = '') => Buffer.from(derivedId(secret));
    if (
      !bot ||
      !timingSafeEqual(digest(c.req.header('x-telegram-bot-api-secret-token')), digest(bot.webhookSecret))
    )
      throw new Fault('token_invalid', 'The secret token is missing or wrong.');
    await takeUpdate(platform, bot, await c.req.json().catch(() => undefined));
    return c.body(null, 200);
  });
}
