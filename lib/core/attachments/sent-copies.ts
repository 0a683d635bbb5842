import { derivedId } from '../../platform/ids.ts';
import { plainFileName } from '../../text/file-name.ts';
import { formatOf } from '../documents/media-type.ts';
import type { Attachment } from '../messages/message.ts';
import { hashOf } from '../runs/attachments.ts';
import { SENT_COPIES } from '../workspace/change-log.ts';
import type { Change, Workspace, WorkspaceFile } from '../workspace/workspace.ts';

/** The copies of one file share a prefix, by which a forget finds them. */
const copiesOf = (path: string) => `${SENT_COPIES}${derivedId(path.normalize()).slice(0, 10)}-`;

export const isCopyOf = (path: string, copy: Attachment) => copy.path.startsWith(copiesOf(path));

/**
 * Copies a file, with its labels, to a path that nothing else writes, so that what is sent stays as it is now. The
 * same operation always makes the same copy, and makes it once.
 */
export async function copyToSend(
  workspace: Workspace,
  file: WorkspaceFile,
  { author, operation }: Pick<Change, 'author' | 'operation'>,
): Promise<Attachment> {
  const { type, extension } = await formatOf(file.body, file.path);
  const path = `${copiesOf(file.path)}${operation.slice(0, 10)}.${extension}`;
  const change: Change = { author, operation, trust: 'trusted', labels: file.untrusted };
  const earlier = await workspace.read(path);
  if (!earlier) await workspace.write(path, file.body, undefined, change);
  const { body } = earlier ?? file;
  return { path, name: plainFileName(file.path), type, size: body.length, pages: 0, sha256: hashOf(body) };
}

export async function eraseSentCopies(workspace: Workspace, path: string): Promise<void> {
  const prefix = copiesOf(path);
  for (const copy of await workspace.everyPath()) if (copy.startsWith(prefix)) await workspace.purge(copy);
}
