import type { Client } from '@larksuiteoapi/node-sdk';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import type { Settings } from '../../core/runs/settings.ts';
import { secretNamed } from '../../core/secrets/feature-secret.ts';
import { SECOND } from '../../platform/clock.ts';
import { messageOf } from '../../platform/fault.ts';
import type { Secrets } from '../../platform/platform.ts';
import { type NotSent, unanswered } from '../index.ts';

export const FeishuSettings = z.object({
  WAKEFUL_FEISHU_APP_ID: z
    .string()
    .regex(/^cli_[0-9a-f]{16}$/i, 'must be like cli_0123456789abcdef')
    .optional(),
  WAKEFUL_FEISHU_URL: z.url().default('https://open.feishu.cn'),
});

export const APP_SECRET = secretNamed('WAKEFUL_FEISHU_APP_SECRET');
export const ENCRYPT_KEY = secretNamed('WAKEFUL_FEISHU_ENCRYPT_KEY');

/** The limits on the rate of one chat, of all messages and of all calls. Feishu may send these with a 400. */
const RATE_LIMITS = [230020, 11232, 99991400];

const ignore = () => undefined;

/** The SDK's own log quotes requests, with their tokens. */
export const NO_LOG = { error: ignore, warn: ignore, info: ignore, debug: ignore, trace: ignore };

export interface Credentials {
  appId: string;
  appSecret: string;
  domain: string;
}

export async function credentialsOf(secrets: Secrets, settings: Settings): Promise<Credentials | undefined> {
  const { WAKEFUL_FEISHU_APP_ID: appId, WAKEFUL_FEISHU_URL: url } = settings.of(FeishuSettings);
  const appSecret = appId && (await secrets.get(APP_SECRET));
  return appId && appSecret ? { appId, appSecret, domain: url.replace(/\/$/, '') } : undefined;
}

/** The SDK is 6 MB of script, so nothing loads it before it has a call to make. */
export async function loadSdk() {
  const sdk = await import('@larksuiteoapi/node-sdk');
  Object.assign(sdk.defaultHttpInstance.defaults, { timeout: 25 * SECOND, proxy: false });
  return sdk;
}

/** A client keeps its access token, which lasts two hours. */
const clients = new LRUCache<string, Client>({ max: 1 });

export async function clientOf(credentials: Credentials): Promise<Client> {
  const [sdk, key] = [await loadSdk(), JSON.stringify(credentials)];
  const client =
    clients.get(key) ?? new sdk.Client({ ...credentials, logger: NO_LOG, cache: new sdk.DefaultCache() });
  clients.set(key, client);
  return client;
}

const Failure = z.object({
  response: z.object({
    status: z.number(),
    headers: z.custom<Record<string, string | undefined>>(),
    data: z.object({ code: z.number(), msg: z.string() }).partial().catch({}),
  }),
});

/** Works out from an error thrown by the client what became of the message. */
export function outcomeOf(error: unknown): NotSent {
  const { response } = Failure.safeParse(error).data ?? {};
  // Any error that is not of a request is the SDK's own, for a token that Feishu would not give.
  if (!response)
    return error instanceof Error && 'isAxiosError' in error
      ? unanswered(error)
      : { kind: 'refused', problem: messageOf(error) };

  const { status, headers, data } = response;
  const problem = data.msg ?? `Feishu answered ${status}.`;
  if (status < 500 && status !== 429 && !RATE_LIMITS.includes(data.code ?? 0))
    return { kind: 'refused', problem };
  return { kind: 'later', problem, afterMs: Number(headers['x-ogw-ratelimit-reset']) * SECOND || undefined };
}
