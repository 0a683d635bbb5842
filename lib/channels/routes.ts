import { createRoute, z } from '@hono/zod-openapi';
import { AgentId, MAIN_AGENT, requireAgent } from '../core/accounts/agents.ts';
import { wordsFor } from '../core/accounts/profile.ts';
import type { Api, Feature } from '../core/feature.ts';
import { Instant, json, jsonBody, problems } from '../http/api.ts';
import { pageOf } from '../http/paging.ts';
import { iso } from '../platform/clock.ts';
import { Fault } from '../platform/fault.ts';
import { CONTENDED, untilUncontended } from '../platform/records.ts';
import { ports } from '../platform/user-scope.ts';
import { CHANNELS, type Channel } from './channel.ts';
import { openLine } from './lines.ts';
import { changeLink, chosenOf, listLinks, startPairing, unlink } from './links.ts';

/** The routes are built for each app, so that the OpenAPI document names the channels that it has. */
function routesFor(channels: Channel[]) {
  const names = channels.map(({ name }) => name);
  const ChannelId: z.ZodType<string, string> =
    names.length > 0 ? z.enum(names, `must be one of: ${names.join(', ')}`) : z.string().max(100);
  const params = z.object({ channel: ChannelId });
  const ChannelView = z
    .object({
      id: ChannelId,
      name: z.string().describe("The service's name, in the user's language"),
      available: z.boolean(),
      agent: z.string().nullable(),
      notify: z.boolean().describe('Unasked messages go to this chat'),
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
          'Open `url`, and send the bot `text` unless the link has done so',
          z.object({ code: z.string(), url: z.string(), text: z.string(), expiresAt: Instant }),
        ),
        ...problems,
      },
    }),
    change: createRoute({
      method: 'patch',
      path: '/v1/channels/{channel}',
      summary: "Change a paired chat's agent, or choose it for unasked messages",
      request: {
        params,
        body: jsonBody(z.strictObject({ agent: AgentId.optional(), notify: z.literal(true).optional() })),
      },
      responses: { 204: { description: 'Changed' }, ...problems },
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
  const { list, start, change, remove } = routesFor(channels);

  api.openapi(list, async (c) => {
    const { user, settings } = c.var;
    const links = (await listLinks(user)).map(({ value }) => value);
    const words = await wordsFor(user);
    const items = channels.map(async (channel) => {
      const connection = await channel.open(ports.secrets(user), settings);
      const { agent = null, problem = null } = links.find((link) => link.channel === channel.name) ?? {};
      const notify = chosenOf(links)?.channel === channel.name;
      const advice = problem && words.say('channel.problem');
      const { language, script } = new Intl.Locale(words.locale).maximize();
      const name = channel.titles[`${language}-${script}`] ?? channel.titles[language] ?? channel.titles.en;
      return { id: channel.name, name, available: connection !== undefined, agent, notify, problem, advice };
    });
    return c.json({ items: await Promise.all(items), nextCursor: null }, 200);
  });

  api.openapi(start, async (c) => {
    const { user, settings } = c.var;
    const [{ channel }, { agent }] = [c.req.valid('param'), c.req.valid('json')];
    await requireAgent(user, agent);
    const connection = await openLine({ user, settings, features }, channel);
    if (!connection) throw new Fault('switched_off', `This server is not set up for ${channel}.`);
    const { code, expiresAt } = await startPairing(user, channel, agent);
    return c.json({ code, ...(await connection.invitation(code)), expiresAt: iso(expiresAt) }, 201);
  });

  api.openapi(change, async (c) => {
    const [{ user }, changes] = [c.var, c.req.valid('json')];
    if (changes.agent) await requireAgent(user, changes.agent);
    await untilUncontended(
      async () =>
        (await user.records.commit([await changeLink(user, c.req.valid('param').channel, changes)])).ok ||
        CONTENDED,
    );
    return c.body(null, 204);
  });

  api.openapi(remove, async (c) => {
    await unlink(c.var.user, c.req.valid('param').channel);
    return c.body(null, 204);
  });
}
