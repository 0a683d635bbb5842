import { streamHandle } from 'hono/aws-lambda';
import { FEATURES } from '../lib/app.ts';
import { readSettings } from '../lib/core/runs/settings.ts';
import { createServer } from '../lib/http/server.ts';
import { openAwsPlatform } from '../lib/platform/aws/aws-platform.ts';
import { MINUTE } from '../lib/platform/clock.ts';

// Lambda bills a stream even after its client has left, so each is short and clients resume.
export const handler = streamHandle(
  // This function may not write to the table, so it counts requests for itself.
  await createServer(openAwsPlatform(process.env), FEATURES, {
    maxHoldMs: 2 * MINUTE,
    settings: readSettings(process.env, FEATURES),
  }),
);
