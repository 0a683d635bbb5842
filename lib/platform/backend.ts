import { createHmac } from 'node:crypto';
import { z } from 'zod';
import { SECOND, withDeadline } from './clock.ts';
import { type Environment, readEnvironment } from './environment.ts';
import { Fault } from './fault.ts';
import type { Secret, Secrets } from './platform.ts';

const Variables = z.object({ WAKEFUL_WEBHOOK_URL: z.url({ protocol: /^https?$/ }).optional() });

export const WEBHOOK_KEY: Secret = {
  variable: 'WAKEFUL_WEBHOOK_KEY',
  idVariable: 'WAKEFUL_WEBHOOK_KEY_SECRET',
};

const ANSWER_MS = 15 * SECOND;

/** The operator's own server, which is told of events. */
export interface Backend {
  /** Sends one webhook, and returns the status of the answer. It throws if there is none. */
  post(id: string, body: string, signal: AbortSignal): Promise<number>;
}

/** Signs as Standard Webhooks says. With several keys, as while one replaces another, each gives a signature. */
export function backendOf(environment: Environment, secrets: Secrets): Backend | undefined {
  const url = readEnvironment(Variables, environment).WAKEFUL_WEBHOOK_URL;
  if (!url) return undefined;
  return {
    async post(id, body, parent) {
      // The receiver compares this with its own clock, so it is never simulated.
      const timestamp = String(Math.floor(Date.now() / SECOND));
      const signatures = keysIn(await secrets.get(WEBHOOK_KEY)).map(
        (key) => `v1,${createHmac('sha256', key).update(`${id}.${timestamp}.${body}`).digest('base64')}`,
      );
      const headers = {
        'content-type': 'application/json',
        'webhook-id': id,
        'webhook-timestamp': timestamp,
        'webhook-signature': signatures.join(' '),
      };
      return withDeadline(parent, ANSWER_MS, async (signal) => {
        const response = await fetch(url, { method: 'POST', headers, body, redirect: 'manual', signal });
        await response.body?.cancel();
        return response.status;
      });
    },
  };
}

export function keysIn(list = ''): Buffer[] {
  const keys = list
    .split(',')
    .map((key) => Buffer.from(/^whsec_([A-Za-z0-9+/=]+)$/.exec(key.trim())?.[1] ?? '', 'base64'));
  if (keys.every(({ length }) => length >= 24)) return keys;
  throw new Fault(
    'invalid_settings',
    `${WEBHOOK_KEY.variable} must be whsec_ followed by at least 24 bytes in base64.`,
  );
}
