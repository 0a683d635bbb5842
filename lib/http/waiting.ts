import { z } from '@hono/zod-openapi';
import type { Context } from 'hono';
import type { ApiEnv } from '../core/feature.ts';
import { SECOND, withDeadline } from '../platform/clock.ts';

export const WaitQuery = z.object({
  wait: z.coerce
    .number()
    .min(0)
    .max(3600)
    .default(0)
    .openapi({ description: 'Seconds. The server may answer sooner.' }),
});

/** Runs `work` with a signal that aborts after the wait, at the server's `maxHoldMs`, or when the client leaves. */
export function holdOpen<T>(
  c: Context<ApiEnv>,
  seconds: number,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  return withDeadline(c.req.raw.signal, Math.min(seconds * SECOND, c.var.maxHoldMs), work);
}
