import { createRoute, z } from '@hono/zod-openapi';
import { AgentId, MAIN_AGENT, requireAgent } from '../core/accounts/agents.ts';
import { wordsFor } from '../core/accounts/profile.ts';
import type { Api, Feature } from '../core/feature.ts';
import { Instant, json, jsonBody, problems } from '../http/api.ts';
import { pageOf } from '../http/paging.ts';
import { iso } from '../platform/clock.ts';
import { Fault } from '../platform/fault.ts';
import { ports } from '../platform/user-scope.ts';
import { CHANNELS, type Channel } from './channel.ts';
import { findLink, startPairing, unlink } from './links.ts';

/** The routes are built for each app, so that the OpenAPI document names the channels that it has. */
function routesFor(channels: Channel[]) {
  const names = channels.map(({ name }) => name);
  const ChannelId: z.ZodType<string, string> =
    names.length > 0 ? z.enum(names, `must be one of: ${names.join(', ')}`) : z.string().max(100);
  const params = z.object({ channel: ChannelId });
  const ChannelView = z
    .object({
      id: ChannelId,
      available: z.boolean(),
      agent: z.string().nullable(),
      problem: z.string().nullable(),
      advice: z.string().nullable().describe("What `problem` means for the user, in the user's language"),
    })
    .openapi('Channel');

  return {
    list: createRoute({
      method: 'get',
      path: '/v1/channels',
      summary: 'List the chat services',
      responses: { 200: json('`agent` is set for one that is paired', pageOf(ChannelView)), ...problems },
    }),
    start: createRoute({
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
    }),
    remove: createRoute({
      method: 'delete',
      path: '/v1/channels/{channel}',
      summary: 'Unpair your chat',
      request: { params },
      responses: { 204: { description: 'There is none now' }, ...problems },
    }),
  };
}

export function addRoutes(api: Api, features: Feature[]): void {
  const channels = CHANNELS.in(features);
  const { list, start, remove } = routesFor(channels);

  api.openapi(list, async (c) => {
    const { user, settings } = c.var;
    const items = channels.map(async (channel) => {
      const [connection, link] = await Promise.all([
        channel.open(ports.secrets(user), settings),
        findLink(user, channel.name),
      ]);
      const { agent = null, problem = null } = link?.value ?? {};
      const advice = problem && (await wordsFor(user)).say('channel.problem');
      return { id: channel.name, available: connection !== undefined, agent, problem, advice };
    });
    return c.json({ items: await Promise.all(items), nextCursor: null }, 200);
  });

  api.openapi(start, async (c) => {
    const { user, settings } = c.var;
    const [{ channel }, { agent }] = [c.req.valid('param'), c.req.valid('json')];
    await requireAgent(user, agent);
    const connection = await channels
      .find(({ name }) => name === channel)
      ?.open(ports.secrets(user), settings);
    if (!connection) throw new Fault('switched_off', `This server is not set up for ${channel}.`);
    const { code, expiresAt } = await startPairing(user, channel, agent);
    return c.json({ code, url: await connection.pairingUrl(code), expiresAt: iso(expiresAt) }, 201);
  });

  api.openapi(remove, async (c) => {
    await unlink(c.var.user, c.req.valid('param').channel);
    return c.body(null, 204);
  });
}
