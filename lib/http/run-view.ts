import { z } from '@hono/zod-openapi';
import { Run } from '../core/runs/run.ts';
import { iso, isoOrNull } from '../platform/clock.ts';
import { Instant } from './api.ts';
import { AttachmentsView, viewAttachments } from './attachment-view.ts';

export const RunParams = z.object({ id: z.string().regex(/^[\w-]{1,64}$/, 'is not a run id') });

export const RunView = z
  .object({
    ...Run.omit({
      position: true,
      thread: true,
      message: true,
      eventCount: true,
      sentFiles: true,
      textsInHistory: true,
    }).shape,
    attachments: AttachmentsView,
    createdAt: Instant,
    startedAt: Instant.nullable(),
    endedAt: Instant.nullable(),
  })
  .openapi('Run');
export type RunView = z.infer<typeof RunView>;

export function viewRun({
  position: _position,
  message,
  eventCount: _count,
  replyTo: _replyTo,
  thread: _thread,
  sentFiles,
  ...run
}: Run): RunView {
  return {
    ...run,
    attachments: viewAttachments(message, sentFiles),
    createdAt: iso(run.createdAt),
    startedAt: isoOrNull(run.startedAt),
    endedAt: isoOrNull(run.endedAt),
  };
}
