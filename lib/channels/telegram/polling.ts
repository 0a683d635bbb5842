import type { Settings } from '../../core/runs/settings.ts';
import { pause, SECOND } from '../../platform/clock.ts';
import { errorFields } from '../../platform/log.ts';
import type { Platform } from '../../platform/platform.ts';
import { type Bot, openBot, POLL_SECONDS, UPDATE_TYPES } from './bot.ts';
import { setMenu } from './menu.ts';
import { takeUpdate } from './updates.ts';

const MAX_WAIT_MS = 60 * SECOND;

/** An update that fails this many times is skipped, so that it does not hold up every user's updates. */
const MAX_TRIES = 8;

/** Polls for updates, on a server that Telegram cannot reach. An update is confirmed only once it is stored. */
export async function pollTelegram(
  platform: Platform,
  settings: Settings,
  signal: AbortSignal,
): Promise<void> {
  const bot = await openBot(platform.secrets, settings);
  // The commands work without the menu, and the next start tries again.
  if (bot) void setMenu(bot).catch(() => undefined);
  let [offset, failures] = [0, 0];
  while (bot && !signal.aborted) {
    let currentUpdateId: number | undefined;
    try {
      const asked = { offset, timeout: POLL_SECONDS, allowed_updates: UPDATE_TYPES };
      // grammY's types name a polyfill's signal, and this build takes the real one.
      const updates = await bot.api.getUpdates(asked, signal as Parameters<Bot['api']['getUpdates']>[1]);
      // Every update is confirmed by now. After a week with no updates the next id is random, and may be
      // below the offset.
      if (updates.length === 0) offset = 0;
      for (const update of updates) {
        currentUpdateId = update.update_id;
        await takeUpdate(platform, bot, update);
        [offset, failures] = [currentUpdateId + 1, 0];
      }
      failures = 0;
    } catch (error) {
      if (signal.aborted) return;
      const outcome = bot.outcomeOf(error);
      // Telegram refuses to be polled for a bot that has a webhook. A deployed tenant may be using that
      // webhook, so it is left in place.
      const why =
        currentUpdateId === undefined
          ? { problem: 'problem' in outcome ? outcome.problem : undefined }
          : errorFields(error);
      platform.log('warn', 'channel.poll_failed', why);
      if (++failures >= MAX_TRIES && currentUpdateId !== undefined) offset = currentUpdateId + 1;
      await pause(
        (outcome.kind === 'later' && outcome.afterMs) || Math.min(MAX_WAIT_MS, 250 * 2 ** failures),
        signal,
      );
    }
  }
}
