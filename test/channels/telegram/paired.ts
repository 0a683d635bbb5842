import { expect } from 'vitest';
import { openBot } from '../../../lib/channels/telegram/bot.ts';
import { readSettings } from '../../../lib/core/runs/settings.ts';
import { said, startBotApi } from '../../support/bot-api.ts';
import { echo } from '../../support/scripts.ts';
import { newWorld } from '../../support/world.ts';

export const [OWNER, STRANGER] = [111, 222];
const WEBHOOK = '/channels/telegram/webhook';

/** A world in which Alice has paired the chat `OWNER`, and the model echoes. */
export async function paired(options = {}, env = {}) {
  const bot = await startBotApi();
  const world = await newWorld({ env: { ...bot.env, ...env }, ...options });
  const { webhookSecret } = await openBot(world.platform.secrets, readSettings(bot.env));
  const post = (update, secret = webhookSecret) =>
    world.fetch(WEBHOOK, {
      method: 'POST',
      body: JSON.stringify(update),
      headers: { 'x-telegram-bot-api-secret-token': secret },
    });
  const deliver = async (...updates) => {
    for (const { status } of await Promise.all(updates.map((update) => post(update))))
      expect(status).toBe(200);
    await world.idle();
  };
  const pairing = await world.alice.post('/v1/channels/telegram/pairings', {});
  await deliver(said(OWNER, `/start ${pairing.code}`));
  expect(bot.sent.splice(0)).toMatchObject([{ text: expect.stringContaining('now paired') }]);
  world.model.otherwise = echo;
  return Object.assign(world, { bot, post, deliver, pairing });
}
