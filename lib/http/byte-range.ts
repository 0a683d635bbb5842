import { z } from '@hono/zod-openapi';
import type { Context } from 'hono';
import type { ApiEnv } from '../core/feature.ts';
import { Fault } from '../platform/fault.ts';
import { problems } from './api.ts';
import { bytes, INERT } from './deep-route.ts';

export const RangeHeader = z.object({
  range: z.string().optional().openapi({ description: '`bytes=FIRST-LAST` or `bytes=FIRST-`' }),
});

/** The responses of a route that answers with `sendBytes`. */
export const byteResponses = {
  200: { description: 'Its bytes, with an ETag', content: bytes },
  206: { description: 'The part that `Range` asks for', content: bytes },
  ...problems,
};

/**
 * Sends a file, or the one range of it that the request asks for. Any other kind of range is ignored, as HTTP allows.
 */
export function sendBytes(c: Context<ApiEnv>, { body, etag }: { body: Buffer; etag: string }): Response {
  const [, first, last] = /^bytes=(\d+)-(\d*)$/.exec((body.length > 0 && c.req.header('range')) || '') ?? [];
  const start = Number(first ?? 0);
  const part = body.subarray(start, last ? Number(last) + 1 : undefined);
  if (first && part.length === 0)
    throw new Fault('invalid_request', `Range: the file has ${body.length} bytes.`);
  if (part.length > c.var.maxResponseBytes)
    throw new Fault(
      'too_large',
      `Read this file with Range headers, ${c.var.maxResponseBytes} bytes at a time.`,
    );

  const headers = new Headers({ ...INERT, etag: `"${etag}"` });
  if (first) headers.set('content-range', `bytes ${start}-${start + part.length - 1}/${body.length}`);
  return new Response(new Uint8Array(part), { status: first ? 206 : 200, headers });
}
