import { defineFeature } from '../../core/feature.ts';
import { CHANNELS } from '../index.ts';
import { BOT_TOKEN, TelegramSettings } from './bot.ts';
import { telegram } from './channel.ts';
import { pollTelegram } from './polling.ts';

/** A Telegram bot. On AWS Telegram calls its webhook, and a local server polls. */
export default defineFeature({
  name: 'telegram',
  dependsOn: ['channels'],
  provides: [CHANNELS.add(telegram)],
  settings: TelegramSettings,
  secrets: [BOT_TOKEN],
  routes: () => import('./routes.ts'),
  commands: () => import('./commands.ts'),
  listen: pollTelegram,
});
