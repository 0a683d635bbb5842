import { createHmac } from 'node:crypto';
import type { Api } from 'grammy/web';
import { z } from 'zod';
import type { Settings } from '../../core/runs/settings.ts';
import type { FeatureSecret } from '../../core/secrets/feature-secret.ts';
import { SECOND } from '../../platform/clock.ts';
import type { Secrets } from '../../platform/platform.ts';
import { bodyAt, downloading, type NotSent, unanswered } from '../index.ts';

export const TelegramSettings = z
  .object({ WAKEFUL_TELEGRAM_URL: z.url().default('https://api.telegram.org') })
  .transform(({ WAKEFUL_TELEGRAM_URL }) => ({ apiRoot: WAKEFUL_TELEGRAM_URL.replace(/\/$/, '') }));

export const BOT_TOKEN: FeatureSecret = {
  variable: 'WAKEFUL_TELEGRAM_TOKEN',
  idVariable: 'WAKEFUL_TELEGRAM_TOKEN_SECRET',
};

export const WEBHOOK_PATH = 'channels/telegram/webhook';
export const POLL_SECONDS = 20;
export const UPDATE_TYPES = ['message', 'edited_message', 'callback_query'] as const;

export interface Bot {
  api: Api;
  /** The secret that Telegram sends with each update. It is derived from the token, so only the token is stored. */
  webhookSecret: string;
  download(fileId: string): Promise<Buffer>;
  /** Works out from an error thrown by `api` what became of the message. */
  outcomeOf(error: unknown): NotSent;
}

export async function openBot(secrets: Secrets, settings: Settings): Promise<Bot | undefined> {
  const token = await secrets.get(BOT_TOKEN);
  if (!token) return undefined;

  const { apiRoot } = settings.of(TelegramSettings);
  // grammY's web build uses the platform's own fetch.
  const { Api, GrammyError, HttpError } = await import('grammy/web');
  const api = new Api(token, { apiRoot, timeoutSeconds: POLL_SECONDS + 5 });

  const outcomeOf: Bot['outcomeOf'] = (error) => {
    if (error instanceof GrammyError) {
      const { error_code: code, description: problem, parameters } = error;
      if (code !== 429 && code < 500) return { kind: 'refused', problem };
      return { kind: 'later', problem, afterMs: parameters.retry_after && parameters.retry_after * SECOND };
    }
    return unanswered(error instanceof HttpError ? error.error : error);
  };

  return {
    api,
    outcomeOf,
    webhookSecret: createHmac('sha256', token).update('webhook').digest('hex'),
    download: (fileId) =>
      downloading(
        async () => bodyAt(`${apiRoot}/file/bot${token}/${(await api.getFile(fileId)).file_path}`),
        outcomeOf,
      ),
  };
}
