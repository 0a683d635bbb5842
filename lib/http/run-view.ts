import { z } from '@hono/zod-openapi';
import { iso, isoOrNull } from '../platform/clock.ts';
import { Run } from '../runs/run.ts';
import { Instant } from './api.ts';

export const RunParams = z.object({ id: z.string().regex(/^[\w-]{1,64}$/, 'is not a run id') });

export const RunView = z
  .object({
    ...Run.omit({ position: true, text: true, eventCount: true }).shape,
    createdAt: Instant,
    startedAt: Instant.nullable(),
    endedAt: Instant.nullable(),
  })
  .openapi('Run');
export type RunView = z.infer<typeof RunView>;

export function viewRun({ position: _position, text: _text, eventCount: _count, ...run }: Run): RunView {
  return {
    ...run,
    createdAt: iso(run.createdAt),
    startedAt: isoOrNull(run.startedAt),
    endedAt: isoOrNull(run.endedAt),
  };
}
