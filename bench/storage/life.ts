import { crc32 } from 'node:zlib';
import { z } from 'zod';
import { FEATURES } from '../../lib/app.ts';
import { createApp } from '../../lib/core/create-app.ts';
import { readSettings } from '../../lib/core/runs/settings.ts';
import { createServer } from '../../lib/http/server.ts';
import { DAY, HOUR, MINUTE, SECOND, type SimulatedClock } from '../../lib/platform/clock.ts';
import { type Embedder, remoteEmbedder } from '../../lib/platform/embedder.ts';
import { signLocalToken } from '../../lib/platform/local/local-identity.ts';
import type { ProcessQueue } from '../../lib/platform/local/process-queue.ts';
import type { Platform } from '../../lib/platform/platform.ts';
import { Talk } from './talk.ts';

const SITTINGS_A_DAY = 5;

export interface Stage {
  platform: Platform & { queue: ProcessQueue; clock: SimulatedClock };
  /** The folder that has the key for tokens. */
  home: string;
  /** What the platform does by itself as time passes. */
  tick?(): unknown;
}

const Ended = z.object({ status: z.literal('succeeded'), reply: z.string() });

/**
 * A new user chats in five sittings a day, of one to nine messages each, with every job running at its time. It ends
 * an hour after the last message, and returns the bytes that both sides said.
 */
export async function live(stage: Stage, turns: number): Promise<{ said: number; days: number }> {
  const { platform, home } = stage;
  const talk = new Talk();
  const settings = readSettings({ WAKEFUL_RATE_LIMIT: 'off', WAKEFUL_RECALL_MS: '30000' });
  const app = createApp(platform, settings, FEATURES);
  platform.queue.consume(app.worker(talk.model));
  const api = await createServer(platform, FEATURES, { maxHoldMs: HOUR, settings });
  const headers = {
    authorization: `Bearer ${await signLocalToken(home, 'bench', 1)}`,
    'content-type': 'application/json',
  };
  const wait = (ms: number) => passUntil(stage, app.sweep, platform.clock.now() + ms);

  const start = platform.clock.now();
  let [said, sent, sittings] = [0, 0, 0];
  while (sent < turns) {
    const day = Math.floor(sittings / SITTINGS_A_DAY);
    await wait(start + day * DAY + (sittings++ % SITTINGS_A_DAY) * 3 * HOUR - platform.clock.now());
    for (let left = talk.between(1, 9); left > 0 && sent < turns; left--, sent++) {
      const text = talk.sentences(talk.between(20, 160));
      const body = JSON.stringify({ text });
      const answer = await api.request('/v1/agents/main/messages?wait=50', { method: 'POST', headers, body });
      said += Buffer.byteLength(text + Ended.parse(await answer.json()).reply);
      await wait(talk.between(20 * SECOND, 3 * MINUTE));
    }
  }
  await wait(HOUR);
  return { said, days: Math.ceil((platform.clock.now() - start) / DAY) };
}

async function passUntil(
  { platform, tick }: Stage,
  sweep: () => Promise<unknown>,
  end: number,
): Promise<void> {
  const { table, queue, clock } = platform;
  for (let next = clock.now(); next < end; ) {
    await queue.idle();
    next = end;
    for await (const { partition, key } of table.due(end))
      next = Math.min(next, (await table.get(partition, key))?.dueAt ?? end);
    clock.moveTo(next);
    await sweep();
    await queue.idle();
    await tick?.();
  }
}

/** Costs nothing, and its vectors are as dense as a real model's, so they take the same room. */
export function standInEmbedder(width: number): Embedder {
  const vectorOf = (text: string) => {
    const vector = new Array<number>(width).fill(0);
    for (const word of text.split(' ')) {
      let state = crc32(word);
      for (let at = 0; at < width; at++) {
        state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
        vector[at] = (vector[at] ?? 0) + (state / 2 ** 32 - 0.5) * word.length;
      }
    }
    return vector;
  };
  return remoteEmbedder('stand-in', 'all-minilm', async (texts) => texts.map(vectorOf));
}
