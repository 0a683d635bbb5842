import type { Settings } from '../../core/runs/settings.ts';
import { DAY, SECOND } from '../../platform/clock.ts';
import type { Platform } from '../../platform/platform.ts';
import { pairedChats, receiveMissed } from '../index.ts';
import { openApp } from './app.ts';
import { incomingOf, MessageEvent } from './incoming.ts';

/** A message that was taken is remembered for longer than this, so none is taken twice. */
const LOOK_BACK_MS = 2 * DAY;
const MAX_MESSAGES = 100;

/** Slack gives an event up after five minutes, so this fetches what was sent while a laptop slept. Threads are not read. */
export async function catchUp(platform: Platform, settings: Settings): Promise<void> {
  const [app, chats] = await Promise.all([
    openApp(platform.secrets, settings),
    pairedChats(platform, 'slack'),
  ]);
  if (!app || chats.length === 0) return;
  const { user_id: bot } = await app.api.auth.test();
  for (const { address: channel, createdAt } of chats) {
    const oldest = String(Math.max(createdAt, platform.clock.now() - LOOK_BACK_MS) / SECOND);
    const { messages = [] } = await app.api.conversations.history({ channel, oldest, limit: MAX_MESSAGES });
    for (const message of messages.toReversed()) {
      const event = MessageEvent.safeParse({ ...message, channel, channel_type: 'im' }).data;
      const incoming = event && incomingOf(event, bot);
      if (incoming) await receiveMissed(platform, 'slack', incoming);
    }
  }
}
