import { Fault } from '../../platform/fault.ts';
import { CONTENDED, untilUncontended } from '../../platform/records.ts';
import { inThread } from '../../platform/threads.ts';
import { byOwner, missingFile } from './owner-changes.ts';
import { diffing, textOrDigest } from './unified-diff.ts';
import type { Change, FileVersion, Workspace, WorkspaceFile } from './workspace.ts';

export interface Step {
  version: FileVersion;
  /** The file before and after this version. Undefined stands for no file. */
  before: WorkspaceFile | undefined;
  after: WorkspaceFile | undefined;
}

/** Finds the latest version that passes a test. */
export async function findStep(
  workspace: Workspace,
  path: string,
  test: (version: FileVersion) => boolean,
): Promise<Step | undefined> {
  const found: FileVersion[] = [];
  for await (const version of workspace.versions(path)) {
    if ((found.length > 0 || test(version)) && found.push(version) === 2) break;
  }
  const [after, before] = await Promise.all(
    found.map(({ id, deleted }) => (deleted ? undefined : workspace.read(path, id))),
  );
  return found[0] && { version: found[0], before, after };
}

async function requireStep(workspace: Workspace, path: string, id: string | undefined): Promise<Step> {
  const step = await findStep(workspace, path, (version) => id === undefined || version.id === id);
  if (step) return step;
  throw id === undefined ? missingFile(path) : new Fault('not_found', `${path} has no version "${id}".`);
}

export async function diffOfVersion(
  workspace: Workspace,
  path: string,
  id: string | undefined,
): Promise<{ version: FileVersion; diff: string }> {
  const { version, before, after } = await requireStep(workspace, path, id);
  const change = {
    path,
    before: before && textOrDigest(before.body),
    after: after && textOrDigest(after.body),
  };
  return { version, diff: await inThread(workspace.user, diffing, change) };
}

export async function restoreVersion(workspace: Workspace, path: string, id: string): Promise<void> {
  const { after } = await requireStep(workspace, path, id);
  const change = byOwner(workspace);
  await untilUncontended(
    async () => (await putBack(workspace, await workspace.read(path), after, change)) || CONTENDED,
  );
}

/** Replaces a file with an old version of it, labels and all. Returns false if the file is no longer `current`. */
export async function putBack(
  workspace: Workspace,
  current: WorkspaceFile | undefined,
  old: WorkspaceFile | undefined,
  change: Change,
): Promise<boolean> {
  if (old)
    return (await workspace.write(old.path, old.body, current, { ...change, labels: old.untrusted })).ok;
  return !current || (await workspace.delete(current, change)).ok;
}
