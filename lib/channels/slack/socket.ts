import type { Settings } from '../../core/runs/settings.ts';
import { SECOND } from '../../platform/clock.ts';
import { commonJs } from '../../platform/common-js.ts';
import { errorFields } from '../../platform/log.ts';
import type { Platform } from '../../platform/platform.ts';
import { stayConnected } from '../index.ts';
import { APP_TOKEN, NO_LOG, SlackSettings } from './app.ts';
import { catchUp } from './catch-up.ts';
import { takePayload } from './payloads.ts';

/** Takes payloads over Socket Mode, on a server that Slack cannot reach. One is acknowledged only once it is stored. */
export async function listenToSlack(
  platform: Platform,
  settings: Settings,
  closing: AbortSignal,
): Promise<void> {
  const appToken = await platform.secrets.get(APP_TOKEN);
  if (!appToken) return;
  const { SocketModeClient } = await commonJs(import('@slack/socket-mode'));
  const slackApiUrl = settings.of(SlackSettings).WAKEFUL_SLACK_URL;

  await stayConnected('slack', platform.log, closing, async (signal) => {
    // When the SDK reconnects by itself and finds no network, it throws where nothing can catch it.
    const client = new SocketModeClient({
      appToken,
      autoReconnectEnabled: false,
      logger: NO_LOG,
      clientOptions: {
        slackApiUrl,
        retryConfig: { retries: 0 },
        rejectRateLimitedCalls: true,
        timeout: 25 * SECOND,
      },
    });
    client.on('slack_event', ({ body, ack }: { body: unknown; ack(): Promise<void> }) =>
      takePayload(platform, settings, body)
        .then(() => ack())
        .catch((error: unknown) =>
          platform.log('warn', 'channel.not_taken', { channel: 'slack', ...errorFields(error) }),
        ),
    );
    signal.addEventListener('abort', () => void client.disconnect());
    const lost = new Promise((resolve) => client.once('disconnected', resolve));
    await client.start();
    await catchUp(platform, settings).catch((error: unknown) =>
      platform.log('warn', 'channel.not_caught_up', { channel: 'slack', ...errorFields(error) }),
    );
    await lost;
  });
}
