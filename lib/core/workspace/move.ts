import { Fault } from '../../platform/fault.ts';
import { CONTENDED, untilUncontended } from '../../platform/records.ts';
import { byOwner, missingFile } from './owner-changes.ts';
import type { FileVersion, Workspace, WorkspaceFile } from './workspace.ts';

/** Each version is copied within the one request. */
const LIMITS = { versions: 200, bytes: 200_000_000 };

/**
 * Gives a file another path, with its labels and its versions, so that a forget of the new path leaves nothing under
 * the old one. The old path is let go last: a crash leaves two copies, and never none.
 */
export async function moveFile(workspace: Workspace, from: string, to: string): Promise<void> {
  if (!(await workspace.read(from))) throw missingFile(from);
  if (await workspace.read(to)) throw taken(to);
  const copied = new Set<string>();
  let copy: WorkspaceFile | undefined;

  // The agent may write to the file meanwhile, and then its new version is copied too.
  await untilUncontended(async () => {
    const current = await workspace.read(from);
    for (const { id, author, at } of await versionsToCopy(workspace, from)) {
      const old = copied.has(id) ? undefined : await workspace.read(from, id);
      if (old) copy = await writeCopy(workspace, old, { to, base: copy, author, at });
      copied.add(id);
    }
    // An editor's change to a local file has no version yet.
    if (current && !copy?.body.equals(current.body))
      copy = await writeCopy(workspace, current, { to, base: copy, author: 'user' });
    return !current || (await workspace.delete(current, byOwner(workspace))).ok || CONTENDED;
  });
  for (const id of copied) await workspace.purgeVersion(await workspace.storedPath(from), id);
}

/** Oldest first. */
async function versionsToCopy(workspace: Workspace, path: string): Promise<FileVersion[]> {
  const versions: FileVersion[] = [];
  let bytes = 0;
  for await (const version of workspace.versions(path)) {
    bytes += version.size;
    if (!version.deleted) versions.unshift(version);
    if (versions.length > LIMITS.versions || bytes > LIMITS.bytes)
      throw new Fault('too_large', `${path} has too long a history to be renamed. Copy its text instead.`);
  }
  return versions;
}

async function writeCopy(
  workspace: Workspace,
  { body, untrusted: labels }: WorkspaceFile,
  { to, base, ...made }: { to: string; base: WorkspaceFile | undefined; author: string; at?: number },
): Promise<WorkspaceFile | undefined> {
  const written = await workspace.write(to, body, base, { ...byOwner(workspace), ...made, labels });
  if (!written.ok) throw taken(to);
  return workspace.read(to);
}

const taken = (path: string) => new Fault('already_exists', `There is a file ${path} already.`);
