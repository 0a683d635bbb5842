import { Operator, type OperatorOptions } from '../../cli/operator/operator.ts';
import { print } from '../../cli/print.ts';
import type { LoadApp } from '../../core/feature.ts';
import { readSettings } from '../../core/runs/settings.ts';
import { openBot, UPDATE_TYPES, WEBHOOK_PATH } from './bot.ts';
import { setMenu } from './menu.ts';

export async function connectTelegram(options: OperatorOptions, loadApp: LoadApp): Promise<void> {
  const { platform, variables, outputs } = (await Operator.open(options, loadApp)).deployment;
  const bot = await openBot(platform.secrets, readSettings(variables));
  if (!bot) throw new Error('Set telegram.tokenSecret in the settings file, and deploy.');
  const url = `${outputs.ApiUrl.replace(/\/$/, '')}/${WEBHOOK_PATH}`;
  await bot.api.setWebhook(url, { secret_token: bot.webhookSecret, allowed_updates: UPDATE_TYPES });
  await setMenu(bot);
  print(options, { url }, [`Telegram now sends its updates to ${url}.`]);
}
