import { resolve } from 'node:path';
import { said, startBotApi } from '../../support/bot-api.ts';
import { serve } from '../../support/loopback.ts';
import { startOutside } from '../../support/outside.ts';

// The pinned data holds these values, so they never change.
const STORED_PORT = 47_470;
export const OUTSIDE = `http://127.0.0.1:${STORED_PORT}`;
export const MAIL_TOKEN = 'mail-token';
export const CHAT = 7;
export const RECORDED_AT = Date.parse('2026-03-02T09:00:00Z');

/** An update from the paired chat. Its id is given, because the stored data remembers those that it has taken. */
export function update(id, text) {
  const { message } = said(CHAT, text);
  return { update_id: id, message: { ...message, message_id: id } };
}

/** The web, a mail service and Telegram, on loopback. The mail service takes a draft and never answers. */
export async function startSurroundings() {
  const withholdingDrafts = (handler) =>
    serve((request, response) => {
      const end = response.end.bind(response);
      const before = outside.calls.length;
      response.end = (...body) => outside.calls[before]?.name === 'save_draft' || end(...body);
      return handler(request, response);
    });
  const outside = Object.assign(await startOutside(withholdingDrafts), {
    token: MAIL_TOKEN,
    pages: { '/tides': 'High water is at noon.' },
  });
  const bot = await startBotApi();
  const env = {
    NODE_OPTIONS: `--require ${JSON.stringify(resolve('test/releases/story/redirect-port.cjs'))}`,
    REDIRECT_PORT: `${STORED_PORT} ${new URL(outside.url).port}`,
    WAKEFUL_FETCH_ALLOW: new URL(OUTSIDE).host,
    WAKEFUL_TELEGRAM_URL: bot.env.WAKEFUL_TELEGRAM_URL,
    WAKEFUL_EMBEDDINGS: 'off',
    WAKEFUL_RATE_LIMIT: 'off',
  };
  return { outside, bot, env };
}
