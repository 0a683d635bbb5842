import { handle } from 'hono/aws-lambda';
import { createServer } from '../lib/http/server.ts';
import { openAwsPlatform } from '../lib/platform/aws/aws-platform.ts';
import { SECOND } from '../lib/platform/clock.ts';
import { readSettings } from '../lib/runs/settings.ts';
import { MAX_FILE_BYTES } from '../lib/workspace/workspace.ts';

// API Gateway gives up on a buffered response after 29 seconds.
export const handler = handle(
  createServer(openAwsPlatform(process.env), {
    maxHoldMs: 25 * SECOND,
    maxResponseBytes: MAX_FILE_BYTES,
    webFolder: new URL('web/', import.meta.url),
    settings: readSettings(process.env),
  }),
);
