import type { Logger, LogLevel, WebClient } from '@slack/web-api';
import { z } from 'zod';
import type { Settings } from '../../core/runs/settings.ts';
import { secretNamed } from '../../core/secrets/feature-secret.ts';
import { SECOND } from '../../platform/clock.ts';
import { commonJs } from '../../platform/common-js.ts';
import type { Secrets } from '../../platform/platform.ts';
import { type NotSent, unanswered } from '../index.ts';

export const SlackSettings = z.object({ WAKEFUL_SLACK_URL: z.url().default('https://slack.com/api/') });

export const BOT_TOKEN = secretNamed('WAKEFUL_SLACK_TOKEN');
export const SIGNING_KEY = secretNamed('WAKEFUL_SLACK_SIGNING_KEY');
export const APP_TOKEN = secretNamed('WAKEFUL_SLACK_APP_TOKEN');

export const WEBHOOK_PATH = 'channels/slack/webhook';

/** Slack says that a call which failed with one of these may have taken effect. */
const MAY_HAVE_WORKED = ['internal_error', 'fatal_error'];
const MAY_PASS = ['ratelimited', 'rate_limited', 'service_unavailable', 'request_timeout'];

const ignore = () => undefined;

/** The SDK's own log quotes requests. */
export const NO_LOG = {
  debug: ignore,
  info: ignore,
  warn: ignore,
  error: ignore,
  setLevel: ignore,
  setName: ignore,
  getLevel: () => 'error' as LogLevel,
} satisfies Logger;

export interface App {
  api: WebClient;
  token: string;
  /** Works out from an error thrown by `api` what became of the message. */
  outcomeOf(error: unknown): NotSent;
}

/** The SDK never retries, because only the relay knows whether that is safe. */
export async function openApp(
  secrets: Secrets,
  settings: Settings,
  timeout = 25 * SECOND,
): Promise<App | undefined> {
  const token = await secrets.get(BOT_TOKEN);
  if (!token) return undefined;

  const sdk = await commonJs(import('@slack/web-api'));
  const api = new sdk.WebClient(token, {
    slackApiUrl: settings.of(SlackSettings).WAKEFUL_SLACK_URL,
    retryConfig: { retries: 0 },
    rejectRateLimitedCalls: true,
    logger: NO_LOG,
    timeout,
  });

  const outcomeOf = (error: unknown): NotSent => {
    if (error instanceof sdk.WebAPIRateLimitedError)
      return { kind: 'later', problem: 'ratelimited', afterMs: error.retryAfter * SECOND };
    if (error instanceof sdk.WebAPIPlatformError) {
      const problem = error.data.error;
      if (MAY_HAVE_WORKED.includes(problem)) return { kind: 'unknown' };
      return { kind: MAY_PASS.includes(problem) ? 'later' : 'refused', problem };
    }
    if (!(error instanceof sdk.WebAPIHTTPError)) return unanswered(error);
    const problem = `Slack answered ${error.statusCode}.`;
    if (error.statusCode < 500) return { kind: 'refused', problem };
    return error.statusCode === 503 ? { kind: 'later', problem } : { kind: 'unknown' };
  };
  return { api, token, outcomeOf };
}
