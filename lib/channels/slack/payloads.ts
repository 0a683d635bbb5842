import { z } from 'zod';
import type { Settings } from '../../core/runs/settings.ts';
import { SECOND } from '../../platform/clock.ts';
import type { Platform } from '../../platform/platform.ts';
import { type Incoming, receive, receivePress } from '../index.ts';
import { openApp } from './app.ts';
import { buttonRows } from './blocks.ts';
import { post, slack } from './channel.ts';
import { incomingOf, MessageEvent, toMarkdown } from './incoming.ts';

/** Slack wants its answer in three seconds, so a call that is made before that gets only this long. */
const QUICK_MS = 1.5 * SECOND;

const Action = z.object({
  type: z.literal('block_actions'),
  channel: z.object({ id: z.string() }),
  actions: z.tuple([z.object({ action_id: z.string().max(64), action_ts: z.string() })]),
  message: z.object({
    ts: z.string(),
    thread_ts: z.string().optional(),
    text: z.string().default(''),
    blocks: z.array(z.looseObject({ type: z.string() })),
  }),
});

const Payload = z.union([
  Action,
  z.object({ event: MessageEvent, authorizations: z.array(z.object({ user_id: z.string() })).optional() }),
  z.object({
    command: z.string(),
    text: z.string().default(''),
    channel_id: z.string(),
    trigger_id: z.string(),
  }),
]);

/**
 * Handles an event, a press or a slash command, from the webhook or the socket, and drops any of a kind that we do not
 * use. If this throws, the payload must be delivered again.
 */
export async function takePayload(platform: Platform, settings: Settings, given: unknown): Promise<void> {
  const payload = Payload.safeParse(given).data;
  if (!payload) return;
  if ('actions' in payload) return answerPress(platform, settings, payload);

  const incoming =
    'event' in payload
      ? incomingOf(payload.event, payload.authorizations?.[0]?.user_id)
      : fromCommand(payload, platform.clock.now());
  const answer = incoming && (await receive(platform, slack.name, incoming));
  const app = answer && (await openApp(platform.secrets, settings, QUICK_MS));
  if (app) await post(app, incoming, { text: answer, entities: [] });
}

/** `/wakeful new` stands for `/new`, which Slack would keep for itself. It cannot pair a chat. */
function fromCommand(
  { text, channel_id, trigger_id }: { text: string; channel_id: string; trigger_id: string },
  now: number,
): Incoming {
  const words = toMarkdown(text).replace(/^\//, '');
  return {
    address: channel_id,
    id: trigger_id,
    order: now * 1000,
    text: `/${/^(start\b|(new|stop|here|help)\s|$)/i.test(words) ? 'help' : words}`,
    commandPrefix: '/wakeful ',
    files: [],
  };
}

/** The message is written again with the answer, and without the buttons of the calls that are decided. */
async function answerPress(
  platform: Platform,
  settings: Settings,
  { channel, actions: [action], message }: z.infer<typeof Action>,
): Promise<void> {
  const press = {
    address: channel.id,
    id: action.action_ts,
    press: action.action_id,
    message: message.ts,
    thread: message.thread_ts,
  };
  const pressed = await receivePress(platform, slack.name, press);
  const app = pressed && (await openApp(platform.secrets, settings, QUICK_MS));
  if (!app) return;

  const ofType = (wanted: string) => message.blocks.filter(({ type }) => type === wanted);
  const blocks = [
    ...ofType('rich_text'),
    ...(pressed.left ? buttonRows(pressed.left) : ofType('actions')),
    { type: 'context', elements: [{ type: 'plain_text', text: pressed.answer }] },
  ];
  await Promise.allSettled([
    app.api.chat.update({ channel: channel.id, ts: message.ts, text: message.text, blocks }),
  ]);
}
