import pMap from 'p-map';
import { z } from 'zod';
import { whileFree } from '../../core/accounts/agents.ts';
import { dropUpload, readUpload, UploadId } from '../../core/attachments/uploads.ts';
import { ReceiptRecord } from '../../core/lifecycle/carrier.ts';
import {
  CHANGED_HERE,
  DELETED_HERE,
  type ImportOptions,
  type Outcome,
  takesEffect,
} from '../../core/lifecycle/import-outcome.ts';
import { labelName } from '../../core/workspace/labelled-names.ts';
import { isPrivateKey, neverCopied, PRIVATE_KEY } from '../../core/workspace/never-copied.ts';
import { assertPath } from '../../core/workspace/paths.ts';
import { findStandardFiles, standardName } from '../../core/workspace/prompt-files.ts';
import { fromNote, IMPORT_AUTHOR, TEMPLATE_AUTHOR } from '../../core/workspace/provenance.ts';
import type { Change, Workspace, WorkspaceFile } from '../../core/workspace/workspace.ts';
import { Fault, isFileFault } from '../../platform/fault.ts';
import { derivedId } from '../../platform/ids.ts';
import { put } from '../../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../../platform/records.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { personalSkills, putOnShelf } from '../skills/index.ts';
import { FileLabels, sha256 } from './portable.ts';

const CONCURRENCY = 45;

/** The changes to one request's files must fit one transaction of the change log. */
export const MAX_FILES_AT_ONCE = 90;

export const IncomingFile = z.strictObject({
  path: z.string().max(2000),
  /** A dry run needs only the hash, and no content. */
  sha256: z.string().max(64),
  /** The file's content, in base64. */
  content: z.string().optional(),
  upload: UploadId.optional(),
  ...FileLabels.shape,
});
export type IncomingFile = z.infer<typeof IncomingFile>;

/** Returns one outcome for each file. A file that cannot be imported does not stop the others. */
export async function importFiles(
  workspace: Workspace,
  files: IncomingFile[],
  options: ImportOptions,
): Promise<Outcome[]> {
  const { user, agent } = workspace;
  await whileFree(user, agent);
  const change: Change = {
    author: IMPORT_AUTHOR,
    operation: `${options.source}.${user.newId()}`,
    trust: 'trusted',
  };

  const importOne = async (file: IncomingFile, writer: Workspace): Promise<Outcome | typeof CONTENDED> => {
    const twin = await twinOf(writer, file.path);
    const base = twin ? undefined : await writer.read(file.path);
    const outcome = await decideImport(file, twin ?? base, () => wasDeleted(writer, file.path), options);
    if (options.dryRun || !takesEffect(outcome)) return outcome;

    const body = await bodyOf(user, file);
    if (twin) await writer.delete(twin, change);
    if (file.untrustedName) await labelName(writer, file.path);
    const { ok } = await writer.write(file.path, body, base, {
      ...change,
      labels: file.untrustedLines ?? [],
    });
    // The write that got there first may be this same import, sent again.
    return ok ? outcome : CONTENDED;
  };

  const importAll = (writer: Workspace) =>
    importEach(user, files, (file) => untilUncontended(() => importOne(file, writer)));
  const paths = files.map(({ path }) => path).filter((path) => !objectionTo(path));
  return options.dryRun ? importAll(workspace) : workspace.together(paths, change, importAll);
}

export function importPersonalSkills(
  user: UserScope,
  files: IncomingFile[],
  options: ImportOptions,
): Promise<Outcome[]> {
  const shelf = personalSkills(user);
  return importEach(user, files, async (file) => {
    const blob = await shelf.get(file.path);
    const receipt = `imported-skill/${derivedId(file.path)}`;
    const wasHere = async () => Boolean(await user.records.get(ReceiptRecord, receipt));
    const outcome = await decideImport(file, blob && { ...blob, ...fromNote(blob.note) }, wasHere, options);
    if (options.dryRun || !takesEffect(outcome)) return outcome;

    await putOnShelf(user, shelf, file.path, await bodyOf(user, file), {
      author: IMPORT_AUTHOR,
      operation: `${options.source}.`,
    });
    await user.records.commit([put(ReceiptRecord, receipt, file.sha256)]);
    return outcome;
  });
}

/** Deletes those of these standard files that are still untouched templates. */
export async function dropTemplates(workspace: Workspace, names: string[]): Promise<void> {
  for (const name of names) {
    const file = await workspace.read(name);
    if (file?.author === TEMPLATE_AUTHOR)
      await workspace.delete(file, { author: TEMPLATE_AUTHOR, operation: 'import', trust: 'trusted' });
  }
}

function importEach(
  user: UserScope,
  files: IncomingFile[],
  importOne: (file: IncomingFile) => Promise<Outcome>,
): Promise<Outcome[]> {
  const guarded = async (file: IncomingFile): Promise<Outcome> => {
    const inTheWay = files.some(({ path }) => file.path.startsWith(`${path}/`));
    const reason = objectionTo(file.path) ?? (inTheWay ? 'Its folder has the name of a file.' : undefined);
    const outcome: Outcome = reason
      ? { status: 'refused', reason }
      : await importOne(file).catch((error: unknown) => {
          if (!isFileFault(error)) throw error;
          return { status: 'refused', reason: error.message };
        });
    if (file.upload) await dropUpload(user, file.upload);
    return outcome;
  };
  return pMap(files, guarded, { concurrency: CONCURRENCY });
}

function objectionTo(path: string): string | undefined {
  try {
    assertPath(path);
    return neverCopied(path)?.reason;
  } catch (error) {
    if (isFileFault(error)) return error.message;
    throw error;
  }
}

async function decideImport(
  file: IncomingFile,
  here: Pick<WorkspaceFile, 'body' | 'author' | 'operation'> | undefined,
  deleted: () => Promise<boolean>,
  { overwrite, source }: ImportOptions,
): Promise<Outcome> {
  if (!here) return !overwrite && (await deleted()) ? DELETED_HERE : { status: 'created' };
  const isTwin = 'path' in here && String(here.path).normalize() !== file.path.normalize();
  if (sha256(here.body) === file.sha256 && !isTwin) return { status: 'unchanged' };
  if (here.author === TEMPLATE_AUTHOR) return { status: 'created' };
  if (!overwrite && here.author !== IMPORT_AUTHOR) return CHANGED_HERE;
  return overwrite || here.operation?.startsWith(`${source}.`)
    ? { status: 'updated' }
    : { status: 'kept', reason: 'Ours came from another source.' };
}

/** The template `SOUL.md` would hide an imported `soul.md`. If the source has both, both are imported. */
async function twinOf(workspace: Workspace, path: string): Promise<WorkspaceFile | undefined> {
  const name = standardName(path);
  const key = name && name !== path ? (await findStandardFiles(workspace)).get(name)?.key : undefined;
  const twin = key && key !== path ? await workspace.read(key) : undefined;
  return twin?.author === IMPORT_AUTHOR ? undefined : twin;
}

async function wasDeleted(workspace: Workspace, path: string): Promise<boolean> {
  for await (const { deleted, author } of workspace.versions(path))
    return deleted && author !== TEMPLATE_AUTHOR;
  return false;
}

async function bodyOf(
  user: UserScope,
  { path, content, upload, sha256: expected }: IncomingFile,
): Promise<Buffer> {
  const body = upload ? await readUpload(user, upload) : Buffer.from(content ?? '', 'base64');
  if (sha256(body) !== expected)
    throw new Fault('file_unreadable', `The content of ${path} does not match its sha256.`);
  if (isPrivateKey(body)) throw new Fault('file_unreadable', PRIVATE_KEY);
  return body;
}
