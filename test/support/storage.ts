import { inject, onTestFinished } from 'vitest';
import { SimulatedClock } from '../../lib/platform/clock.ts';
import { localIdentity } from '../../lib/platform/local/local-identity.ts';
import { openLocalPlatform } from '../../lib/platform/local/local-platform.ts';
import { tempFolder } from './folders.ts';
import { API_KEY } from './model-server.ts';

export const MONDAY = Date.parse('2026-03-02T09:00:00Z');

/**
 * Empty storage on the platform under test: moto in `npm run test:aws`, and a folder otherwise.
 * `open` stands for starting a process on it, and ends the one before.
 */
export async function newStorage() {
  const home = tempFolder();
  const clock = new SimulatedClock(MONDAY);
  const logs = [];
  const log = (level, event, fields) => logs.push({ level, event, ...fields });
  const start = inject('moto') ? await onAws({ home, clock, log }) : onDisk({ home, clock, log });
  let running;
  onTestFinished(() => running?.close());
  const open = async (between = () => {}) => {
    await running?.close();
    between();
    running = await start();
    return running;
  };
  return { home, clock, logs, open };
}

export async function newPlatform() {
  return (await (await newStorage()).open()).platform;
}

function onDisk(options) {
  return () => {
    const platform = openLocalPlatform({ ...options, anthropicApiKey: API_KEY });
    const { queue } = platform;
    return {
      platform,
      consume: (consumer) => queue.consume(consumer),
      idle: () => queue.idle(),
      close: platform.close,
    };
  };
}

async function onAws({ home, clock, log }) {
  const { createResources, SqsPoller } = await import('./aws-resources.ts');
  const { openAwsPlatform } = await import('../../lib/platform/aws/aws-platform.ts');
  const variables = await createResources();
  return () => {
    const aws = openAwsPlatform(
      { ...variables, WAKEFUL_OIDC_ISSUER: 'http://127.0.0.1', WAKEFUL_OIDC_AUDIENCE: 'app' },
      log,
    );
    const closing = new AbortController();
    let poller;
    const ring = async (message) => {
      await aws.queue.ring(message);
      if (!closing.signal.aborted) poller?.look();
    };
    const secrets = { get: async () => API_KEY };
    return {
      platform: { ...aws, clock, secrets, identity: localIdentity(home), queue: { ring } },
      consume(consumer) {
        const deliver = async (message, shift) => {
          closing.signal.throwIfAborted();
          await consumer(message, { ...shift, signal: AbortSignal.any([shift.signal, closing.signal]) });
        };
        poller = new SqsPoller(variables.WAKEFUL_CHAT_QUEUE_URL, ({ Records }) =>
          aws.queue.deliver(Records, () => 900_000, deliver),
        );
        poller.look();
      },
      idle: () => poller?.idle(),
      async close() {
        closing.abort();
        await poller?.idle();
        await poller?.releaseFailed();
      },
    };
  };
}
