import { ApiError, type Client, type Input, isPassing } from '../client/index.ts';
import { pause, SECOND } from '../platform/clock.ts';

const RETRY_DELAYS_MS = [SECOND / 4, SECOND, 2 * SECOND];

/**
 * Creates an agent under an id that is known to be free. If a retry finds the id taken, an earlier attempt
 * succeeded and its answer was lost.
 */
export async function makeAgent(client: Client, json: Input<'POST /v1/agents'>['json']): Promise<void> {
  for (let retries = 0; ; retries++) {
    try {
      return void (await client.call('POST /v1/agents', { json }));
    } catch (error) {
      if (retries > 0 && error instanceof ApiError && error.code === 'already_exists') return;
      const delayMs = RETRY_DELAYS_MS[retries];
      if (delayMs === undefined || !isPassing(error)) throw error;
      await pause(delayMs);
    }
  }
}
