import { Fault } from '../../platform/fault.ts';
import { inThread } from '../../platform/threads.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { plainFileName } from '../../text/file-name.ts';
import { type Format, formatOf, PDF, PICTURE_TYPES } from '../documents/media-type.ts';
import { scalePhoto } from '../documents/photo.ts';
import type { Attachment } from '../messages/message.ts';
import { excessOf, hashOf, isPhoto } from '../runs/attachments.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { pdfCheck } from './pdf.ts';

/** A message's files are all in memory until the last has been checked. */
const MAX_MESSAGE_BYTES = 64 * 1024 * 1024;

export interface Offered {
  name: string | undefined;
  voice?: boolean;
  read(): Promise<Buffer>;
}

type Checked = Format & Pick<Attachment, 'name' | 'pages' | 'size' | 'voice'> & { body: Buffer };

/** Stores all of a message's files, or refuses one by name and stores none. */
export async function attach(
  workspace: Workspace,
  runId: string,
  offered: Offered[],
  { forwarded }: { forwarded: boolean },
): Promise<Attachment[]> {
  const files: Checked[] = [];
  for (const [index, { name: given, voice, read }] of offered.entries()) {
    const name = plainFileName(given ?? '');
    const called = name ?? `Attachment ${index + 1}`;
    const checked = await check(workspace.user, name, await read()).catch((cause: unknown) => {
      throw cause instanceof Fault ? new Fault(cause.code, `${called}: ${cause.message}`) : cause;
    });
    const file = { ...checked, name, size: checked.body.length, ...(voice && { voice }) };
    // A file that would not fit in a request is not shown to the model, which can still read it.
    files.push(excessOf([...files, file]) ? { ...file, pages: 0 } : file);
    if (files.reduce((sum, { size }) => sum + size, 0) > MAX_MESSAGE_BYTES)
      throw new Fault('too_large', `With ${called}, the message's files are over the limit of 64 MB.`);
  }

  const store = async ({ body, extension, ...file }: Checked, index: number): Promise<Attachment> => {
    const path = `attachments/${runId.slice(-12)}-${index + 1}.${extension}`;
    await workspace.write(path, body, await workspace.read(path), {
      author: 'user',
      operation: workspace.user.newId(),
      trust: 'trusted',
      // No file has more lines than bytes.
      labels: isPhoto(file) && !forwarded ? [] : [[1, Math.max(1, body.length)]],
    });
    return { ...file, path, sha256: hashOf(body) };
  };
  return Promise.all(files.map(store));
}

/** Photos and PDFs go to the model as they look, so those must be sound. Any other file is taken as it is. */
async function check(
  user: UserScope,
  name: string | undefined,
  body: Buffer,
): Promise<Omit<Checked, 'size'>> {
  const format = await formatOf(body, name);
  if (format.type === PDF) return { ...format, body, pages: await inThread(user, pdfCheck, body) };
  if (!PICTURE_TYPES.includes(format.type)) return { ...format, body, pages: 0 };
  const photo = await scalePhoto(body);
  return { ...photo, extension: photo.type === 'image/png' ? 'png' : 'jpg', pages: 1 };
}
