import { createHmac } from 'node:crypto';
import { z } from 'zod';
import type { Api } from '../../core/feature.ts';
import type { Settings } from '../../core/runs/settings.ts';
import { limitBody } from '../../http/guards.ts';
import { MINUTE, SECOND } from '../../platform/clock.ts';
import type { Platform } from '../../platform/platform.ts';
import { assertSame, notSigned } from '../index.ts';
import { SIGNING_KEY, WEBHOOK_PATH } from './app.ts';
import { takePayload } from './payloads.ts';

/** Slack's own rule against replays. It signs each retry anew. */
const MAX_AGE_MS = 5 * MINUTE;

const Challenge = z.object({ type: z.literal('url_verification'), challenge: z.string() });

/** One address takes events, presses and the slash command. Only Slack calls it, so it is not in the OpenAPI document. */
export function addPublicRoutes(api: Api, platform: Platform, settings: Settings): void {
  api.post(`/${WEBHOOK_PATH}`, limitBody, async (c) => {
    const [key, body] = await Promise.all([platform.secrets.get(SIGNING_KEY), c.req.text()]);
    const timestamp = c.req.header('x-slack-request-timestamp');
    const isFresh = Math.abs(platform.clock.now() - Number(timestamp) * SECOND) <= MAX_AGE_MS;
    if (!key || !isFresh) throw notSigned();
    assertSame(
      c.req.header('x-slack-signature'),
      `v0=${createHmac('sha256', key).update(`v0:${timestamp}:${body}`).digest('hex')}`,
    );

    const payload = payloadIn(body);
    const challenge = Challenge.safeParse(payload).data?.challenge;
    if (challenge) return c.json({ challenge });
    await takePayload(platform, settings, payload);
    return c.body(null, 200);
  });
}

/** An event is JSON, a slash command is a form, and a press is JSON in a form. */
function payloadIn(body: string): unknown {
  if (body.startsWith('{')) return JSON.parse(body);
  const form = Object.fromEntries(new URLSearchParams(body));
  return form.payload ? JSON.parse(form.payload) : form;
}
