import { handle } from 'hono/aws-lambda';
import { FEATURES } from '../lib/app.ts';
import { readSettings } from '../lib/core/runs/settings.ts';
import { MAX_FILE_BYTES } from '../lib/core/workspace/workspace.ts';
import { createServer } from '../lib/http/server.ts';
import { openAwsPlatform } from '../lib/platform/aws/aws-platform.ts';
import { SECOND } from '../lib/platform/clock.ts';

// API Gateway gives up on a buffered response after 29 seconds.
export const handler = handle(
  await createServer(openAwsPlatform(process.env), FEATURES, {
    sharesRateLimit: true,
    maxHoldMs: 25 * SECOND,
    maxResponseBytes: MAX_FILE_BYTES,
    webFolder: new URL('web/', import.meta.url),
    settings: readSettings(process.env, FEATURES),
  }),
);
