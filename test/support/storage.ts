import { rmSync } from 'node:fs';
import { dirname } from 'node:path';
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
export async function newStorage(environment = {}) {
  const home = tempFolder();
  const clock = new SimulatedClock(MONDAY);
  const logs = [];
  const log = (level, event, fields) => logs.push({ level, event, ...fields });
  const start = inject('moto')
    ? await onAws({ home, clock, log, environment })
    : onDisk({ home, clock, log, environment });
  let running;
  onTestFinished(() => running?.close());
  const open = async (between = () => {}) => {
    await running?.close();
    await between();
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
    const platform = openLocalPlatform({
      ...options,
      environment: {
        ANTHROPIC_API_KEY: API_KEY,
        WAKEFUL_EMBEDDINGS: 'off',
        WAKEFUL_SANDBOX: 'off',
        ...options.environment,
      },
    });
    const { queue } = platform;
    return {
      platform,
      consume: (consumer) => queue.consume(consumer),
      idle: () => queue.idle(),
      takeTimers: async () => [],
      nextDue: async () => platform.table.earliestDue(),
      close: platform.close,
    };
  };
}

async function onAws({ home, clock, log, environment }) {
  const { createResources } = await import('./aws-resources.ts');
  const { SqsPoller } = await import('./sqs-poller.ts');
  const { openAwsPlatform } = await import('../../lib/platform/aws/aws-platform.ts');
  const { armedTimers, takeTimers } = await import('./scheduler.ts');
  const variables = await createResources();
  const copies = new Set();
  const tracked = (folder) => copies.add(dirname(folder.path)) && folder;
  onTestFinished(() => {
    for (const folder of copies) rmSync(folder, { recursive: true, force: true });
  });
  return () => {
    const aws = openAwsPlatform(
      {
        WAKEFUL_EMBEDDINGS: 'off',
        ...environment,
        ...variables,
        WAKEFUL_OIDC_ISSUER: 'http://127.0.0.1',
        WAKEFUL_OIDC_AUDIENCE: 'app',
      },
      log,
      clock,
    );
    const closing = new AbortController();
    let poller;
    const ring = async (message) => {
      await aws.queue.ring(message);
      if (!closing.signal.aborted) poller?.look();
    };
    const secrets = {
      get: async ({ variable }) =>
        /TELEGRAM|SLACK|FEISHU|ADMIN|WEBHOOK/.test(variable) ? environment[variable] : API_KEY,
    };
    return {
      platform: {
        ...aws,
        indexFolder: (root) => tracked(aws.indexFolder(root)),
        secrets,
        identity: localIdentity(home),
        queue: { ring },
      },
      consume(consumer) {
        const deliver = async (message, deadline) => {
          closing.signal.throwIfAborted();
          await consumer(message, {
            ...deadline,
            signal: AbortSignal.any([deadline.signal, closing.signal]),
          });
        };
        const handler = ({ Records }) => aws.queue.deliver(Records, () => 900_000, deliver);
        poller = new SqsPoller(
          new Map(
            [variables.WAKEFUL_CHAT_QUEUE_URL, variables.WAKEFUL_BACKGROUND_QUEUE_URL].map((url) => [
              url,
              handler,
            ]),
          ),
        );
        poller.look();
      },
      variables,
      takeTimers: () => takeTimers(variables, clock.now()),
      async nextDue() {
        const times = (await armedTimers(variables)).map(({ at }) => at);
        for await (const { partition, key } of aws.table.due(Number.MAX_SAFE_INTEGER))
          times.push((await aws.table.get(partition, key)).dueAt);
        return times.length > 0 ? Math.min(...times) : undefined;
      },
      idle: async () => closing.signal.aborted || poller?.idle(),
      async close() {
        closing.abort();
        await poller?.idle();
        await poller?.releaseFailed();
      },
    };
  };
}
