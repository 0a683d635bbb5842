import { createHmac } from 'node:crypto';
import type { Api } from 'grammy/web';
import { z } from 'zod';
import type { Settings } from '../../core/runs/settings.ts';
import type { FeatureSecret } from '../../core/secrets/feature-secret.ts';
import { SECOND } from '../../platform/clock.ts';
import { Fault, systemCodeOf } from '../../platform/fault.ts';
import type { Secrets } from '../../platform/platform.ts';
import type { Sent } from '../index.ts';

export const TelegramSettings = z
  .object({ WAKEFUL_TELEGRAM_URL: z.url().default('https://api.telegram.org') })
  .transform(({ WAKEFUL_TELEGRAM_URL }) => ({ apiRoot: WAKEFUL_TELEGRAM_URL.replace(/\/$/, '') }));

export const BOT_TOKEN: FeatureSecret = {
  variable: 'WAKEFUL_TELEGRAM_TOKEN',
  idVariable: 'WAKEFUL_TELEGRAM_TOKEN_SECRET',
};

export const WEBHOOK_PATH = 'channels/telegram/webhook';
export const POLL_SECONDS = 20;
export const UPDATE_TYPES = ['message', 'callback_query'] as const;

/** System error codes which mean that the request was never sent. */
const NOT_CONNECTED_CODES = [
  'ECONNREFUSED',
  'ENOTFOUND',
  'EAI_AGAIN',
  'ENETUNREACH',
  'EHOSTUNREACH',
  'UND_ERR_CONNECT_TIMEOUT',
];

export interface Bot {
  api: Api;
  /** The secret that Telegram sends with each update. It is derived from the token, so only the token is stored. */
  webhookSecret: string;
  download(fileId: string): Promise<Buffer>;
  /** Works out from an error thrown by `api` what became of the message. */
  outcomeOf(error: unknown): Exclude<Sent, { kind: 'sent' }>;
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
    const cause = error instanceof HttpError && error.error instanceof Error ? error.error.cause : undefined;
    return NOT_CONNECTED_CODES.includes(systemCodeOf(cause) ?? '')
      ? { kind: 'later', problem: 'Telegram cannot be reached.' }
      : { kind: 'unknown' };
  };

  return {
    api,
    outcomeOf,
    webhookSecret: createHmac('sha256', token).update('webhook').digest('hex'),
    async download(fileId) {
      try {
        const { file_path: path } = await api.getFile(fileId);
        const response = await fetch(`${apiRoot}/file/bot${token}/${path}`, {
          signal: AbortSignal.timeout(20 * SECOND),
        });
        if (response.ok) return Buffer.from(await response.arrayBuffer());
      } catch (error) {
        const outcome = outcomeOf(error);
        if (outcome.kind === 'refused')
          throw new Fault('invalid_request', `Telegram will not hand that file to a bot. ${outcome.problem}`);
      }
      // The fault is given no cause, because the cause might hold the token.
      throw new Fault('unavailable', 'The file could not be fetched from Telegram.');
    },
  };
}
