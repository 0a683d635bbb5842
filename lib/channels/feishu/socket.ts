import type { Settings } from '../../core/runs/settings.ts';
import { SECOND } from '../../platform/clock.ts';
import type { Platform } from '../../platform/platform.ts';
import { stayConnected } from '../index.ts';
import { credentialsOf, loadSdk, NO_LOG } from './app.ts';
import { handlersFor } from './events.ts';

/** After a ping, a connection that is silent for this long is taken to be dead, as it is when a laptop has slept. */
const PONG_SECONDS = 30;

/** Takes events over the long connection, on a server that Feishu cannot reach. One is acknowledged only once it is stored. */
export async function listenToFeishu(
  platform: Platform,
  settings: Settings,
  closing: AbortSignal,
): Promise<void> {
  const app = await credentialsOf(platform.secrets, settings);
  if (!app) return;
  const { EventDispatcher, WSClient } = await loadSdk();
  const eventDispatcher = new EventDispatcher({ logger: NO_LOG }).register(handlersFor(platform, settings));

  // The SDK reconnects by itself, and gives up only on an error that it takes to be lasting.
  await stayConnected(
    'feishu',
    platform.log,
    closing,
    (signal) =>
      new Promise((_, onError) => {
        const client = new WSClient({
          ...app,
          logger: NO_LOG,
          onError,
          handshakeTimeoutMs: 25 * SECOND,
          wsConfig: { pingTimeout: PONG_SECONDS },
        });
        signal.addEventListener('abort', () => client.close({ force: true }));
        client.start({ eventDispatcher }).catch(onError);
      }),
  );
}
