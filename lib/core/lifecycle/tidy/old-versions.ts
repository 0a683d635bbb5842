import type { JobContext } from '../../runs/job.ts';
import { HANDOFF } from '../../workspace/memory-files.ts';
import { THINNED_FILES } from '../../workspace/routine-versions.ts';
import type { FileVersion, Workspace } from '../../workspace/workspace.ts';

/** The newest version of another file has what the others had, but for the oldest dreams of a full diary. */
const newestKept = (path: string) => (path === HANDOFF ? 5 : 2);

/** Each version's note is a request on AWS, so the walk ends at this many in a row that must be kept. */
const MAX_KEPT_IN_A_ROW = 50;

/** Erases the older of the versions that code wrote one after another. */
export async function dropOldVersions({ workspace, signal }: JobContext): Promise<'more' | undefined> {
  for (const path of THINNED_FILES) {
    for (const id of await needlessVersions(workspace, path)) {
      await workspace.purgeVersion(path, id);
      if (signal.aborted) return 'more';
    }
  }
  return undefined;
}

/**
 * A routine version is needless only between two others. So the file as it was before and after anybody else's change
 * stays, for diffs, labels and undoing, and so does the version that made the file, by which S3 knows of a deletion.
 */
async function needlessVersions(workspace: Workspace, path: string): Promise<string[]> {
  const seen: FileVersion[] = [];
  const needless: string[] = [];
  let keptInARow = 0;
  for await (const version of workspace.versions(path)) {
    seen.push(version);
    const middle = seen.at(-2);
    const isNeedless = seen.length > newestKept(path) + 1 && seen.slice(-3).every(({ routine }) => routine);
    if (middle && isNeedless) needless.push(middle.id);
    keptInARow = isNeedless ? 0 : keptInARow + 1;
    if (keptInARow === MAX_KEPT_IN_A_ROW) break;
  }
  // The oldest go first, so that a walk after a crash still reaches the rest.
  return needless.reverse();
}
