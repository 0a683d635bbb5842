import type { Api } from '../../core/feature.ts';
import type { Settings } from '../../core/runs/settings.ts';
import { limitBody } from '../../http/guards.ts';
import type { Platform } from '../../platform/platform.ts';
import { assertSame, notSigned } from '../index.ts';
import { openBot, WEBHOOK_PATH } from './bot.ts';
import { takeUpdate } from './updates.ts';

/** Only Telegram calls the webhook, so it is not in the OpenAPI document. */
export function addPublicRoutes(api: Api, platform: Platform, settings: Settings): void {
  api.post(`/${WEBHOOK_PATH}`, limitBody, async (c) => {
    const bot = await openBot(platform.secrets, settings);
    if (!bot) throw notSigned();
    assertSame(c.req.header('x-telegram-bot-api-secret-token'), bot.webhookSecret);

    await takeUpdate(platform, bot, await c.req.json().catch(() => undefined));
    return c.body(null, 200);
  });
}
