import { pause, SECOND } from '../lib/platform/clock.ts';
import { signLocalToken } from '../lib/platform/local/local-identity.ts';
import type { InstantModel } from './instant-model.ts';
import { quantile, serve } from './served.ts';

const USERS = 200;
const MESSAGES = 4;

/** The mean time from a reply to the user's next message. At 0, all of them are always waiting for one. */
const PAUSES_MS = [10 * SECOND, 5 * SECOND, 0];

export async function measureCrowd(model: InstantModel): Promise<void> {
  const server = await serve(model);
  const tokens: string[] = [];
  while (tokens.length < USERS) tokens.push(await signLocalToken(server.home, `user${tokens.length}`, 1));
  for (const token of tokens) await server.turn('Hello', 'main', token);
  model.delayMs = SECOND;
  const rows: Record<string, object> = {};
  for (const pauseMs of PAUSES_MS) {
    const times: number[] = [];
    const started = performance.now();
    const chat = async (token: string) => {
      for (let message = 1; message <= MESSAGES; message++) {
        await pause(2 * Math.random() * pauseMs);
        await server.turn(`What about errand ${message}?`, 'main', token).then(
          (ms) => times.push(ms),
          () => undefined,
        );
      }
    };
    await Promise.all(tokens.map(chat));
    rows[`${USERS} users, pausing ${pauseMs / SECOND} s`] = {
      Errors: USERS * MESSAGES - times.length,
      'Median, ms': Math.round(quantile(times, 0.5)),
      'p99, ms': Math.round(quantile(times, 0.99)),
      'Turns a second': Math.round((SECOND * times.length) / (performance.now() - started)),
    };
  }
  model.delayMs = 0;
  await server.stop();
  console.table(rows);
}
