import { createDecipheriv, createHash } from 'node:crypto';
import { z } from 'zod';
import type { Api } from '../../core/feature.ts';
import type { Settings } from '../../core/runs/settings.ts';
import { limitBody } from '../../http/guards.ts';
import { DAY, SECOND } from '../../platform/clock.ts';
import type { Platform } from '../../platform/platform.ts';
import { assertSame, notSigned } from '../index.ts';
import { ENCRYPT_KEY } from './app.ts';
import { handlersFor } from './events.ts';

/** Feishu tries an event again for about seven hours. A repeat within this time is known by its message's id. */
const MAX_AGE_MS = DAY;

const Challenge = z.object({ type: z.literal('url_verification'), challenge: z.string() });
const Event = z.object({ header: z.object({ event_type: z.string() }), event: z.unknown() });

/**
 * One address takes events and presses. Only Feishu calls it, so it is not in the OpenAPI document. The SDK's own
 * check is not used: it signs the parsed body, and loading it would take much of the second that a challenge is given.
 */
export function addPublicRoutes(api: Api, platform: Platform, settings: Settings): void {
  const handlers = new Map(Object.entries(handlersFor(platform, settings)));
  api.post('/channels/feishu/webhook', limitBody, async (c) => {
    const [key, body] = await Promise.all([platform.secrets.get(ENCRYPT_KEY), c.req.text()]);
    if (!key) throw notSigned();
    const payload = decrypted(body, key);
    // Feishu encrypts its challenge, and does not sign it.
    const challenge = Challenge.safeParse(payload).data?.challenge;
    if (challenge) return c.json({ challenge });

    const [timestamp, nonce] = ['timestamp', 'nonce'].map((name) => c.req.header(`x-lark-request-${name}`));
    assertSame(
      c.req.header('x-lark-signature'),
      createHash('sha256').update(`${timestamp}${nonce}${key}${body}`).digest('hex'),
    );
    if (Math.abs(platform.clock.now() - Number(timestamp) * SECOND) > MAX_AGE_MS) throw notSigned();

    const { header, event } = Event.safeParse(payload).data ?? {};
    return c.json((await handlers.get(header?.event_type ?? '')?.(event)) ?? {});
  });
}

/** Every failure gives the same result, so that nobody can learn from it what a captured body holds. */
function decrypted(body: string, key: string): unknown {
  try {
    const bytes = Buffer.from(JSON.parse(body).encrypt, 'base64');
    const decipher = createDecipheriv(
      'aes-256-cbc',
      createHash('sha256').update(key).digest(),
      bytes.subarray(0, 16),
    );
    return JSON.parse(Buffer.concat([decipher.update(bytes.subarray(16)), decipher.final()]).toString());
  } catch {
    return undefined;
  }
}
