import { z } from '@hono/zod-openapi';
import { FlatParts, flatten } from '../core/messages/message.ts';
import { Run } from '../core/runs/run.ts';
import { iso, isoOrNull } from '../platform/clock.ts';
import { Instant } from './api.ts';

export const RunParams = z.object({ id: z.string().regex(/^[\w-]{1,64}$/, 'is not a run id') });

export const RunView = z
  .object({
    ...Run.omit({ position: true, message: true, eventCount: true }).shape,
    attachments: FlatParts.shape.attachments,
    createdAt: Instant,
    startedAt: Instant.nullable(),
    endedAt: Instant.nullable(),
  })
  .openapi('Run');
export type RunView = z.infer<typeof RunView>;

export function viewRun({ position: _position, message, eventCount: _count, ...run }: Run): RunView {
  return {
    ...run,
    attachments: flatten(message).attachments,
    createdAt: iso(run.createdAt),
    startedAt: isoOrNull(run.startedAt),
    endedAt: isoOrNull(run.endedAt),
  };
}
