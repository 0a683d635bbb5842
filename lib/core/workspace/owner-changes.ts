import { Fault } from '../../platform/fault.ts';
import { CONTENDED, untilUncontended } from '../../platform/records.ts';
import { unlabelName } from './labelled-names.ts';
import type { Change, Workspace } from './workspace.ts';

/** Whether the owner expects this etag; undefined stands for no file. */
export type Expectation = (etag: string | undefined) => boolean;

/** Returns the new etag. The owner is not held to the prompt's budget: an oversized file is truncated, visibly. */
export function putAsOwner(
  workspace: Workspace,
  path: string,
  body: Buffer,
  expects: Expectation,
): Promise<string> {
  const change = byOwner(workspace);
  return untilUncontended(async () => {
    const current = await workspace.read(path);
    if (!expects(current?.etag)) throw unexpected(path);
    const written = await workspace.write(path, body, current, change);
    return written.ok ? written.etag : CONTENDED;
  });
}

export async function deleteAsOwner(workspace: Workspace, path: string, expects: Expectation): Promise<void> {
  const change = byOwner(workspace);
  await untilUncontended(async () => {
    const current = await workspace.read(path);
    if (!current) throw missingFile(path);
    if (!expects(current.etag)) throw unexpected(path);
    return (await workspace.delete(current, change)).ok || CONTENDED;
  });
}

/** Takes every label off a file, and off its name. */
export async function vouchFor(workspace: Workspace, path: string, expects: Expectation): Promise<void> {
  const change = { ...byOwner(workspace), labels: [] };
  await untilUncontended(async () => {
    const current = await workspace.read(path);
    if (!current) throw missingFile(path);
    if (!expects(current.etag)) throw unexpected(path);
    return (
      current.untrusted.length === 0 ||
      (await workspace.write(path, current.body, current, change)).ok ||
      CONTENDED
    );
  });
  await unlabelName(workspace, path);
}

export function missingFile(path: string): Fault {
  return new Fault('not_found', `There is no file ${path}.`);
}

function unexpected(path: string): Fault {
  return new Fault(
    'precondition_failed',
    `${path} is not as the request expects. Read it again for its ETag.`,
  );
}

export function byOwner({ user }: Workspace): Change {
  return { author: 'user', operation: user.newId(), trust: 'trusted' };
}
