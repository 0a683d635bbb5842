import { streamHandle } from 'hono/aws-lambda';
import { FEATURES } from '../lib/app.ts';
import { readSettings } from '../lib/core/runs/settings.ts';
import { createServer } from '../lib/http/server.ts';
import { openAwsPlatform } from '../lib/platform/aws/aws-platform.ts';
import { MINUTE } from '../lib/platform/clock.ts';

// An OpenAI client sends a message and waits for its answer in one request, which needs both writing and streaming.
// API Gateway cuts a stream that has been silent for five minutes.
export const handler = streamHandle(
  await createServer(openAwsPlatform(process.env), FEATURES, {
    sharesRateLimit: true,
    maxHoldMs: 4.5 * MINUTE,
    settings: readSettings(process.env, FEATURES),
  }),
);
