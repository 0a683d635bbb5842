import pMap from 'p-map';
import { type Fault, isFileFault } from '../../../platform/fault.ts';
import type { FileVersion, Workspace } from '../../workspace/workspace.ts';

const CONCURRENCY = 8;

/** A file's history is read about this much at a time, so that a long one is never in memory whole. */
const BATCH_BYTES = 4_000_000;

/** Lists a file's versions, newest first, including deletions. */
export async function versionsOf(workspace: Workspace, path: string): Promise<FileVersion[]> {
  const versions: FileVersion[] = [];
  for await (const version of workspace.versions(path)) versions.push(version);
  return versions;
}

/** Reads those of the versions that have a body, in the order given. */
export async function* readInBatches(
  workspace: Workspace,
  path: string,
  versions: FileVersion[],
): AsyncIterable<(FileVersion & { body: Buffer })[]> {
  const read = async (version: FileVersion) => ({
    ...version,
    body: (await workspace.read(path, version.id))?.body ?? Buffer.alloc(0),
  });

  let [batch, bytes]: [FileVersion[], number] = [[], 0];
  for (const version of versions.filter(({ deleted }) => !deleted)) {
    batch.push(version);
    bytes += version.size;
    if (bytes < BATCH_BYTES) continue;
    yield pMap(batch, read, { concurrency: CONCURRENCY });
    [batch, bytes] = [[], 0];
  }
  if (batch.length > 0) yield pMap(batch, read, { concurrency: CONCURRENCY });
}

/**
 * Visits files a few at a time. A file that cannot be read or written holds up no other, and is returned with its
 * fault.
 */
export async function forEachFile(
  paths: Iterable<string>,
  visit: (path: string) => Promise<void>,
): Promise<Map<string, Fault>> {
  const failed = new Map<string, Fault>();
  const visitSafely = (path: string) =>
    visit(path).catch((error: unknown) => {
      if (!isFileFault(error)) throw error;
      failed.set(path, error);
    });
  await pMap(paths, visitSafely, { concurrency: CONCURRENCY });
  return failed;
}
