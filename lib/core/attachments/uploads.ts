import { z } from 'zod';
import { MAX_BLOB_BYTES } from '../../platform/blobs.ts';
import { DAY } from '../../platform/clock.ts';
import { Fault } from '../../platform/fault.ts';
import { BOOKKEEPING } from '../../platform/record-policies.ts';
import { put, recordType, remove } from '../../platform/record-type.ts';
import { whenDue } from '../../platform/sweep.ts';
import type { UserScope } from '../../platform/user-scope.ts';

/** In base64, a part of this size fits Lambda's 6 MB payload. */
export const PART_BYTES = 3 * 1024 * 1024;
const MAX_OPEN = 50;

export const UploadId = z.string().regex(/^\w{1,64}$/, 'is not the id of an upload');

/** Bytes that are too many for one request, kept for a day or until they are used. */
export const Upload = z.object({ id: z.string(), size: z.number().int().min(1).max(MAX_BLOB_BYTES) });
export type Upload = z.infer<typeof Upload>;

export const UploadRecord = recordType('upload', Upload, BOOKKEEPING);
const PREFIX = 'upload/';

const partsOf = (user: UserScope, id: string) => user.blobs(`uploads/${id}/`);
export const partCount = ({ size }: Upload) => Math.ceil(size / PART_BYTES);

export async function startUpload(user: UserScope, size: number): Promise<Upload> {
  // The oldest uploads are dropped to make room. Refusing would lock out a phone whose attempts have been cut off,
  // because it cannot know their ids.
  const open = await user.records.list(UploadRecord, { prefix: PREFIX });
  const newestFirst = open.sort((a, b) => (b.dueAt ?? 0) - (a.dueAt ?? 0));
  for (const { value } of newestFirst.slice(MAX_OPEN - 1)) await dropUpload(user, value.id);

  const upload = { id: user.newId(), size };
  await user.records.commit([
    put(UploadRecord, PREFIX + upload.id, upload, { dueAt: user.clock.now() + DAY }),
  ]);
  return upload;
}

/** A part that is there already stays, so sending one again is safe. */
export async function putPart(user: UserScope, id: string, part: number, body: Buffer): Promise<void> {
  const upload = await requireUpload(user, id);
  if (part >= partCount(upload))
    throw new Fault('invalid_request', `part: this upload has the parts 0 to ${partCount(upload) - 1}.`);
  const expected = Math.min(PART_BYTES, upload.size - part * PART_BYTES);
  if (body.length !== expected)
    throw new Fault('invalid_request', `Part ${part} must have ${expected} bytes, and has ${body.length}.`);
  await partsOf(user, id).put(String(part), body, { expect: 'absent', note: '' });
}

export async function readUpload(user: UserScope, id: string): Promise<Buffer> {
  const parts = Array.from({ length: partCount(await requireUpload(user, id)) }, async (_, part) => {
    const blob = await partsOf(user, id).get(String(part));
    if (!blob) throw new Fault('invalid_request', `Part ${part} of the upload has not been sent.`);
    return blob.body;
  });
  return Buffer.concat(await Promise.all(parts));
}

export async function dropUpload(user: UserScope, id: string): Promise<void> {
  await partsOf(user, id).purge('');
  await user.records.commit([remove(PREFIX + id)]);
}

export async function requireUpload(user: UserScope, id: string): Promise<Upload> {
  const upload = await user.records.get(UploadRecord, PREFIX + id);
  if (!upload) throw new Fault('not_found', `There is no upload "${id}".`);
  return upload.value;
}

export const dropOldUploads = whenDue(UploadRecord, (user, { value }) => dropUpload(user, value.id));
