import { streamHandle } from 'hono/aws-lambda';
import { createServer } from '../lib/http/server.ts';
import { openAwsPlatform } from '../lib/platform/aws/aws-platform.ts';
import { MINUTE } from '../lib/platform/clock.ts';
import { readSettings } from '../lib/runs/settings.ts';

// Lambda bills a stream even after its client has left, so each is short and clients resume.
export const handler = streamHandle(
  createServer(openAwsPlatform(process.env), {
    maxHoldMs: 2 * MINUTE,
    settings: readSettings(process.env),
    readOnly: true,
  }),
);
