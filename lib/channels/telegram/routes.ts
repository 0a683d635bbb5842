import { timingSafeEqual } from 'node:crypto';
import type { Api } from '../../core/feature.ts';
import type { Settings } from '../../core/runs/settings.ts';
import { limitBody } from '../../http/guards.ts';
import { Fault } from '../../platform/fault.ts';
import { derivedId } from '../../platform/ids.ts';
import type { Platform } from '../../platform/platform.ts';
import { openBot, WEBHOOK_PATH } from './bot.ts';
import { takeUpdate } from './updates.ts';

/** Only Telegram calls the webhook, so it is not in the OpenAPI document. */
export function addPublicRoutes(api: Api, platform: Platform, settings: Settings): void {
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
