import { pMapIterable } from 'p-map';
import { z } from 'zod';
import { catchUpHandoff } from '../../core/runs/handoff-requests.ts';
import { labelledNames } from '../../core/workspace/labelled-names.ts';
import { isPrivateKey, neverCopied, PRIVATE_KEY } from '../../core/workspace/never-copied.ts';
import type { Workspace, WorkspaceFile } from '../../core/workspace/workspace.ts';
import type { BlobEntry } from '../../platform/blobs.ts';
import { isFileFault } from '../../platform/fault.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { personalSkills } from '../skills/index.ts';
import { FileLabels, sha256 } from './portable.ts';

/** A file of this size, in base64, fits a page by itself. */
const MAX_INLINE_BYTES = 2_000_000;
const CONCURRENCY = 8;

export const OutgoingFile = z.object({
  path: z.string(),
  size: z.number(),
  sha256: z.string().optional(),
  /** The file's content, in base64. It is left out for a large file, which is read by ranges. */
  content: z.string().optional(),
  /** Why the file is left out of the export. */
  skipped: z.string().optional(),
  ...FileLabels.shape,
});
export type OutgoingFile = z.infer<typeof OutgoingFile>;

export async function exportFiles(
  workspace: Workspace,
  after: string | undefined,
): Promise<AsyncIterable<OutgoingFile>> {
  const [isLabelled] = await Promise.all([labelledNames(workspace), catchUpHandoff(workspace)]);
  const read = async (entry: BlobEntry) => ({
    ...(await outgoing(entry, () => workspace.read(entry.key))),
    ...(isLabelled(entry.key) && { untrustedName: true }),
  });
  return pMapIterable(workspace.list('', { after }), read, { concurrency: CONCURRENCY });
}

export function exportPersonalSkills(
  user: UserScope,
  after: string | undefined,
): AsyncIterable<OutgoingFile> {
  const shelf = personalSkills(user);
  return pMapIterable(shelf.list('', { after }), (entry) => outgoing(entry, () => shelf.get(entry.key)), {
    concurrency: CONCURRENCY,
  });
}

async function outgoing(
  { key: path, size }: BlobEntry,
  read: () => Promise<(Pick<WorkspaceFile, 'body'> & Partial<WorkspaceFile>) | undefined>,
): Promise<OutgoingFile> {
  const leftOut = (skipped: string) => ({ path, size, skipped });
  const never = neverCopied(path);
  if (never) return leftOut(never.reason);

  try {
    const { body, untrusted = [] } = (await read()) ?? {};
    if (!body) return leftOut('It has just been deleted.');
    if (isPrivateKey(body)) return leftOut(PRIVATE_KEY);
    return {
      path,
      size: body.length,
      sha256: sha256(body),
      ...(body.length <= MAX_INLINE_BYTES && { content: body.toString('base64') }),
      ...(untrusted.length > 0 && { untrustedLines: untrusted }),
    };
  } catch (error) {
    if (!isFileFault(error)) throw error;
    return leftOut(error.message);
  }
}
