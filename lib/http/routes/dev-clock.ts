import { createRoute, z } from '@hono/zod-openapi';
import type { Api } from '../../core/feature.ts';
import { DAY, iso } from '../../platform/clock.ts';
import { Instant, json, jsonBody, problems } from '../api.ts';

const MAX_ADVANCE_MS = 3660 * DAY;

const advance = createRoute({
  method: 'post',
  path: '/dev/clock',
  summary: 'Move the simulated clock, running all that falls due',
  request: { body: jsonBody(z.strictObject({ advanceMs: z.number().int().min(0).max(MAX_ADVANCE_MS) })) },
  responses: { 200: json('The time, once the server is idle', z.object({ now: Instant })), ...problems },
});

export function devClockRoutes(api: Api, advanceClock: (ms: number) => Promise<number>): void {
  api.openapi(advance, async (c) =>
    c.json({ now: iso(await advanceClock(c.req.valid('json').advanceMs)) }, 200),
  );
}
