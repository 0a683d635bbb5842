import { putSkillsChanged } from '../../core/workspace/change-log.ts';
import { missingFile } from '../../core/workspace/owner-changes.ts';
import { ancestorsOf, assertPath } from '../../core/workspace/paths.ts';
import { type Provenance, toNote } from '../../core/workspace/provenance.ts';
import type { Blobs } from '../../platform/blobs.ts';
import { Fault } from '../../platform/fault.ts';
import { CONTENDED, untilUncontended } from '../../platform/records.ts';
import type { UserScope } from '../../platform/user-scope.ts';

/** Writes a file for the owner to a shelf that is outside any workspace. */
export async function putOnShelf(
  user: UserScope,
  shelf: Blobs,
  path: string,
  body: Buffer,
  by: Pick<Provenance, 'author' | 'operation'> = { author: 'user' },
): Promise<void> {
  assertPath(path);
  if ((await Promise.all(ancestorsOf(path).map((name) => shelf.exists(name)))).includes(true))
    throw new Fault('path_conflict', `${path} would be both a file and a folder.`);

  const note = toNote({ ...by, at: user.clock.now(), untrusted: [] });
  await untilUncontended(async () => {
    const current = await shelf.get(path);
    return (
      (await shelf.put(path, body, { expect: current ? { etag: current.etag } : 'absent', note })).ok ||
      CONTENDED
    );
  });
  await user.records.commit([putSkillsChanged()]);
}

/** Erases a file, or a whole skill's folder. */
export async function removeFromShelf(user: UserScope, shelf: Blobs, path: string): Promise<void> {
  assertPath(path);
  const isFile = await shelf.exists(path);
  if (!isFile && (await shelf.list(`${path}/`)[Symbol.asyncIterator]().next()).done) throw missingFile(path);

  await shelf.purge(isFile ? path : `${path}/`);
  await user.records.commit([putSkillsChanged()]);
}
