import { Fault } from '../../platform/fault.ts';
import { inThread } from '../../platform/threads.ts';
import { decodeText } from '../../text/text.ts';
import type { Attachment } from '../messages/message.ts';
import { excessOf, hashOf } from '../runs/attachments.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { pdfCheck } from './pdf.ts';
import { scalePhoto } from './photo.ts';

const PHOTOS = ['jpg', 'png', 'apng', 'gif', 'webp', 'avif'];
const EXTENSIONS = { 'image/jpeg': 'jpg', 'image/png': 'png', 'application/pdf': 'pdf' };

/** Stands for the text of a message that has only files. */
export const NO_CAPTION = '(no text)';

export interface Offered {
  /** The file's name, used only in a refusal. It is not stored, because whoever made the file chose it. */
  name: string;
  read(): Promise<Buffer>;
}

export type Checked = Pick<Attachment, 'type' | 'pages'> & { body: Buffer };

/** Stores all of a message's files, or refuses one by name and stores none. */
export async function attach(workspace: Workspace, runId: string, offered: Offered[]): Promise<Attachment[]> {
  const files: (Checked & { size: number })[] = [];
  for (const { name, read } of offered) {
    const file = await check(workspace, name, await read());
    files.push({ ...file, size: file.body.length });
    const excess = excessOf(files);
    if (excess)
      throw new Fault('too_large', `With ${name}, the message's files are over the limit of ${excess}.`);
  }

  const store = async ({ body, ...file }: (typeof files)[number], index: number): Promise<Attachment> => {
    const path = `attachments/${runId.slice(-12)}-${index + 1}.${EXTENSIONS[file.type]}`;
    await workspace.write(path, body, await workspace.read(path), {
      author: 'user',
      operation: workspace.user.newId(),
      trust: 'trusted',
      // A PDF may be readable as text.
      labels: file.type === 'application/pdf' ? [[1, body.length]] : [],
    });
    return { ...file, path, sha256: hashOf(body) };
  };
  return Promise.all(files.map(store));
}

/** Checks a file by its bytes, whatever its name says. */
async function check({ user }: Workspace, name: string, body: Buffer): Promise<Checked> {
  const format = await formatOf(body);
  if (format !== 'pdf' && !PHOTOS.includes(format))
    throw new Fault(
      'unsupported_media_type',
      `${name} is in the format ${format.toUpperCase()}. Send a JPEG, PNG, GIF, WebP, AVIF or PDF.`,
    );

  const checkPdf = async (): Promise<Checked> => ({
    type: 'application/pdf',
    pages: await inThread(user, pdfCheck, body),
    body,
  });
  return (format === 'pdf' ? checkPdf() : scalePhoto(body)).catch((cause: unknown) => {
    if (cause instanceof Fault) throw new Fault(cause.code, `${name}: ${cause.message}`);
    throw cause;
  });
}

async function formatOf(body: Buffer): Promise<string> {
  const { fileTypeFromBuffer } = await import('file-type');
  const found = await fileTypeFromBuffer(body).catch(() => undefined);
  if (found && found.ext !== 'xml') return found.ext;

  const start = body.subarray(0, 1024);
  // Readers allow something before a PDF's header, such as a byte order mark.
  if (start.includes('%PDF-')) return 'pdf';
  if (start.includes('<svg')) return 'svg';
  return decodeText(body) ? 'text' : 'unknown';
}
