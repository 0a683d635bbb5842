import { createRoute, z } from '@hono/zod-openapi';
import {
  dropUpload,
  PART_BYTES,
  partCount,
  putPart,
  requireUpload,
  startUpload,
  Upload,
  UploadId,
} from '../../core/attachments/uploads.ts';
import type { Api } from '../../core/feature.ts';
import { json, jsonBody, problems } from '../api.ts';
import { bytes } from '../deep-route.ts';

const UploadView = z.object({ ...Upload.shape, partBytes: z.number(), parts: z.number() }).openapi('Upload');

const start = createRoute({
  method: 'post',
  path: '/v1/uploads',
  summary: 'Start an upload of more bytes than a request can hold',
  request: { body: jsonBody(z.strictObject({ size: Upload.shape.size })) },
  responses: { 201: json('Send its parts, and then name it by its id', UploadView), ...problems },
});

const part = createRoute({
  method: 'put',
  path: '/v1/uploads/{id}/parts/{part}',
  summary: 'Send one part, counted from 0',
  request: {
    params: z.object({ id: UploadId, part: z.string().regex(/^\d{1,3}$/) }),
    body: { content: bytes },
  },
  responses: { 204: { description: 'Stored' }, ...problems },
});

const drop = createRoute({
  method: 'delete',
  path: '/v1/uploads/{id}',
  summary: 'Drop an upload that will not be used',
  request: { params: z.object({ id: UploadId }) },
  responses: { 204: { description: 'Dropped' }, ...problems },
});

export function uploadRoutes(api: Api): void {
  api.openapi(start, async (c) => {
    const upload = await startUpload(c.var.user, c.req.valid('json').size);
    return c.json({ ...upload, partBytes: PART_BYTES, parts: partCount(upload) }, 201);
  });

  api.openapi(drop, async (c) => {
    const { id } = c.req.valid('param');
    await requireUpload(c.var.user, id);
    await dropUpload(c.var.user, id);
    return c.body(null, 204);
  });

  api.openapi(part, async (c) => {
    const params = c.req.valid('param');
    await putPart(c.var.user, params.id, Number(params.part), Buffer.from(await c.req.arrayBuffer()));
    return c.body(null, 204);
  });
}
